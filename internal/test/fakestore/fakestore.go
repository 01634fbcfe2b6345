// Package fakestore is an object store in memory, for tests. At /BUCKET/KEY it speaks as much
// of S3, of Google Cloud Storage and of plain HTTP as package compat/blob uses. It checks no signatures.
package fakestore

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The credentials that [Isolate] gives the clients.
const (
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
)

// Isolate points the clients at a server on loopback, with static credentials, so that they look nowhere else.
func Isolate(tb testing.TB, endpoint string) {
	tb.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			tb.Setenv(name, "")
		}
	}
	for name, value := range Environment(endpoint) {
		tb.Setenv(name, value)
	}
}

// Environment returns the variables that [Isolate] sets.
func Environment(endpoint string) map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"STORAGE_EMULATOR_HOST": strings.TrimPrefix(endpoint, "http://"),
	}
}

// Store is the server's handler. The zero value is empty, and has every bucket.
type Store struct {
	mu      sync.Mutex
	objects map[string]object // by BUCKET/KEY
	uploads map[string]*upload
	started int
}

type object struct {
	data []byte
	etag string
	mark string // the metadata that package blob writes
}

// upload is an object that is being sent in parts.
type upload struct {
	name    string
	parts   map[int][]byte
	onlyNew bool
	mark    string
	done    bool
}

// Put stores an object under BUCKET/KEY.
func (s *Store) Put(name string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(name, data, false, "")
}

func (s *Store) put(name string, data []byte, onlyNew bool, mark string) bool {
	if _, taken := s.objects[name]; taken && onlyNew {
		return false
	}
	if s.objects == nil {
		s.objects = map[string]object{}
	}
	s.objects[name] = object{data, fmt.Sprintf(`"%x"`, md5.Sum(data)), mark}
	return true
}

func (s *Store) begin(name string, onlyNew bool, mark string) (id string) {
	if s.uploads == nil {
		s.uploads = map[string]*upload{}
	}
	s.started++
	id = fmt.Sprint(s.started)
	s.uploads[id] = &upload{name: name, parts: map[int][]byte{}, onlyNew: onlyNew, mark: mark}
	return id
}

func (s *Store) complete(id string, onlyNew bool) bool {
	u := s.uploads[id]
	var data []byte
	for _, number := range slices.Sorted(maps.Keys(u.parts)) {
		data = append(data, u.parts[number]...)
	}
	u.done = u.done || s.put(u.name, data, onlyNew || u.onlyNew, u.mark)
	return u.done
}

// pageLen is small, so that most listings take several requests.
const pageLen = 3

// list returns, in order, a page of the keys of a bucket that have a prefix and no further delimiter.
func (s *Store) list(bucket, token string, r *http.Request) (keys []string, next string) {
	prefix, delimiter := r.FormValue("prefix"), r.FormValue("delimiter")
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		if rest, ok := strings.CutPrefix(name, bucket+"/"+prefix); ok && (delimiter == "" || !strings.Contains(rest, delimiter)) {
			keys = append(keys, prefix+rest)
		}
	}
	start, _ := strconv.Atoi(token)
	if end := start + pageLen; end < len(keys) {
		return keys[start:end], strconv.Itoa(end)
	}
	return keys[min(start, len(keys)):], ""
}

func (s *Store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	switch _, key, _ := strings.Cut(name, "/"); {
	case strings.Contains(name, "storage/v1/"):
		s.serveGCS(w, r)
	case key == "" || r.Method != http.MethodGet && r.Method != http.MethodHead:
		s.serveS3(w, r, name)
	default:
		s.mu.Lock()
		o, ok := s.objects[name]
		s.mu.Unlock()
		if !ok {
			refuseS3(w, http.StatusNotFound, "NoSuchKey")
			return
		}
		w.Header().Set("ETag", o.etag)
		w.Header().Set(s3Mark, o.mark)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(o.data))
	}
}
