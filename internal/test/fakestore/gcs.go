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
	Name string `json:"name"`
}

// serveGCS answers the JSON API: listing, looking at an object, and both kinds of upload.
func (s *Store) serveGCS(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	data, err := gcsMedia(r)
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
		Items []gcsObject `json:"items,omitempty"`
	}
	switch id := query.Get("id"); {
	case key != "":
		if _, ok := s.objects[bucket+key]; !ok {
			w.WriteHeader(http.StatusNotFound)
		}
	case r.Method == http.MethodGet:
		for _, key := range s.list(bucket, r) {
			answer.Items = append(answer.Items, gcsObject{key})
		}
	case query.Get("uploadType") == "multipart":
		stored = s.put(name, data, onlyNew)
	case id == "":
		w.Header().Set("Location", "http://"+r.Host+r.URL.Path+"?id="+s.begin(name, onlyNew))
	default:
		var start int
		if _, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-", &start); err == nil {
			s.uploads[id].parts[start] = data
		}
		if strings.HasSuffix(r.Header.Get("Content-Range"), "/*") {
			w.Header().Set("X-Http-Status-Code-Override", "308")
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
func gcsMedia(r *http.Request) ([]byte, error) {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if params["boundary"] == "" {
		return io.ReadAll(r.Body)
	}
	parts := multipart.NewReader(r.Body, params["boundary"])
	if _, err := parts.NextPart(); err != nil {
		return nil, err
	}
	media, err := parts.NextPart()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(media)
}
