package fakestore

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
)

type gcsObject struct {
	Name     string            `json:"name"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

const gcsMark = "vortex-upload"

// serveGCS answers the JSON API: listing, looking at an object, and both kinds of upload.
func (s *Store) serveGCS(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	var described gcsObject
	data, err := gcsMedia(r, &described)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, rest, _ := strings.Cut(r.URL.Path, "storage/v1/b/")
	bucket, key, _ := strings.Cut(rest, "/o")
	name, onlyNew, stored := bucket+"/"+query.Get("name"), query.Get("ifGenerationMatch") == "0", true
	var answer struct {
		gcsObject
		Items []gcsObject `json:"items,omitempty"`
		Next  string      `json:"nextPageToken,omitempty"`
	}
	switch id := query.Get("id"); {
	case key != "":
		o, ok := s.objects[bucket+key]
		answer.Metadata = map[string]string{gcsMark: o.mark}
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		if r.Method == http.MethodDelete {
			delete(s.objects, bucket+key)
		}
	case r.Method == http.MethodGet:
		var keys []string
		keys, answer.Next = s.list(bucket, query.Get("pageToken"), r)
		for _, key := range keys {
			answer.Items = append(answer.Items, gcsObject{Name: key})
		}
	case query.Get("uploadType") == "multipart":
		stored = s.put(name, data, onlyNew, described.Metadata[gcsMark])
	case id == "":
		w.Header().Set("Location", "http://"+r.Host+r.URL.Path+"?id="+s.begin(name, onlyNew, described.Metadata[gcsMark]))
	default:
		var start int
		if _, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-", &start); err == nil {
			s.uploads[id].parts[start] = data
		}
		if strings.HasSuffix(r.Header.Get("Content-Range"), "/*") {
			w.Header().Set("Range", fmt.Sprint("bytes=0-", start+len(data)-1))
			w.WriteHeader(http.StatusPermanentRedirect)
		} else {
			stored = s.complete(id, false)
		}
	}
	if !stored {
		w.WriteHeader(http.StatusPreconditionFailed)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

// gcsMedia returns the bytes of the object in a request, which come after its description if it has one.
func gcsMedia(r *http.Request, described *gcsObject) ([]byte, error) {
	kind, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind == "application/json" {
		return nil, json.NewDecoder(r.Body).Decode(described)
	}
	if params["boundary"] == "" {
		return io.ReadAll(r.Body)
	}
	parts := multipart.NewReader(r.Body, params["boundary"])
	description, err := parts.NextPart()
	if err != nil {
		return nil, err
	}
	if err := json.NewDecoder(description).Decode(described); err != nil {
		return nil, err
	}
	media, err := parts.NextPart()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(media)
}
