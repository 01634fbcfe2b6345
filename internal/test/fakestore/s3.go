package fakestore

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const s3Mark = "X-Amz-Meta-Vortex-Upload"

func refuseS3(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func (s *Store) serveS3(w http.ResponseWriter, r *http.Request, name string) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		refuseS3(w, http.StatusBadRequest, "IncompleteBody")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	query, onlyNew, stored := r.URL.Query(), r.Header.Get("If-None-Match") == "*", true
	switch id := query.Get("uploadId"); {
	case r.Method == http.MethodGet:
		s.listS3(w, r, strings.TrimSuffix(name, "/"))
	case query.Has("uploads"):
		fmt.Fprintf(w, "<InitiateMultipartUploadResult><UploadId>%s</UploadId></InitiateMultipartUploadResult>", s.begin(name, false, r.Header.Get(s3Mark)))
	case id == "" && r.Method == http.MethodDelete:
		delete(s.objects, name)
		w.WriteHeader(http.StatusNoContent)
	case id == "":
		stored = s.put(name, body, onlyNew, r.Header.Get(s3Mark))
	case s.uploads[id] == nil:
		refuseS3(w, http.StatusNotFound, "NoSuchUpload")
	case r.Method == http.MethodPut:
		number, _ := strconv.Atoi(query.Get("partNumber"))
		s.uploads[id].parts[number] = body
		w.Header().Set("ETag", `"part"`)
	case r.Method == http.MethodDelete:
		delete(s.uploads, id)
		w.WriteHeader(http.StatusNoContent)
	default:
		stored = s.complete(id, onlyNew)
		if stored {
			delete(s.uploads, id)
			fmt.Fprint(w, "<CompleteMultipartUploadResult></CompleteMultipartUploadResult>")
		}
	}
	if !stored {
		refuseS3(w, http.StatusPreconditionFailed, "PreconditionFailed")
	}
}

func (s *Store) listS3(w io.Writer, r *http.Request, bucket string) {
	if r.URL.Query().Has("uploads") {
		fmt.Fprint(w, "<ListMultipartUploadsResult>")
		for id := range s.uploads {
			fmt.Fprintf(w, "<Upload><UploadId>%s</UploadId></Upload>", id)
		}
		fmt.Fprint(w, "</ListMultipartUploadsResult>")
		return
	}
	keys, next := s.list(bucket, r.FormValue("continuation-token"), r)
	fmt.Fprintf(w, "<ListBucketResult><EncodingType>url</EncodingType><NextContinuationToken>%s</NextContinuationToken>", next)
	for _, key := range keys {
		fmt.Fprintf(w, "<Contents><Key>%s</Key><LastModified>2024-01-31T06:00:00Z</LastModified></Contents>", url.QueryEscape(key))
	}
	fmt.Fprint(w, "</ListBucketResult>")
}
