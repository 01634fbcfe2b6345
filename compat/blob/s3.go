//go:build !lite

package blob

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/vortex/vortex/format"
)

// s3Bucket speaks the REST API of S3.
type s3Bucket struct {
	*Store
	url, region, service string
	encryption, kmsKey   string
	// credentials is nil for anonymous requests.
	credentials aws.CredentialsProvider
	signer      *v4.Signer
}

const s3Mark = "X-Amz-Meta-" + markKey

func (b *s3Bucket) authorize(r *http.Request, body []byte) error {
	if b.credentials == nil {
		return nil
	}
	credentials, err := b.credentials.Retrieve(r.Context())
	if err != nil {
		return err
	}
	// Content-MD5 guards a body against damage, and TLS against change.
	payload := "UNSIGNED-PAYLOAD"
	if r.URL.Scheme != "https" || r.Method != http.MethodPut {
		payload = fmt.Sprintf("%x", sha256.Sum256(body))
	}
	r.Header.Set("X-Amz-Content-Sha256", payload)
	return b.signer.SignHTTP(r.Context(), credentials, r, payload, b.service, b.region, time.Now())
}

func (*s3Bucket) explain(r *refusal, header http.Header, body []byte) {
	var answer struct{ Code string }
	if xml.Unmarshal(body, &answer) == nil {
		r.code = answer.Code
	}
	if region := header.Get("X-Amz-Bucket-Region"); region != "" && r.status <= http.StatusBadRequest {
		r.advice = "the bucket needs the parameter region=" + region
	}
}

func (*s3Bucket) parts() (multiple, atOnce int) { return 1, 4 }

func (b *s3Bucket) list(ctx context.Context, prefix, delimiter, token string) (keys []string, next string, err error) {
	// XML cannot hold every key, so the server is asked to escape them.
	query := queryOf("list-type", "2", "encoding-type", "url", "prefix", prefix, "delimiter", delimiter, "continuation-token", token)
	type page struct {
		EncodingType, NextContinuationToken string
		Keys                                []string `xml:"Contents>Key"`
	}
	var got page
	err = b.call(ctx, request{method: http.MethodGet, url: b.url + "?" + query}, func(answer *http.Response) error {
		got = page{}
		return decodeBody(answer, xml.Unmarshal, &got)
	})
	for i := 0; err == nil && got.EncodingType == "url" && i < len(got.Keys); i++ {
		got.Keys[i], err = url.QueryUnescape(got.Keys[i])
	}
	return got.Keys, got.NextContinuationToken, err
}

func (b *s3Bucket) mark(ctx context.Context, key string) (mark string, err error) {
	err = b.call(ctx, request{method: http.MethodHead, url: b.address(key)}, func(answer *http.Response) error {
		mark = answer.Header.Get(s3Mark)
		return nil
	})
	return mark, err
}

// describe returns the headers that say how an object is stored.
func (b *s3Bucket) describe(to target) http.Header {
	return headerOf("Content-Type", contentType, s3Mark, to.mark,
		"X-Amz-Server-Side-Encryption", b.encryption, "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id", b.kmsKey)
}

func withCondition(header http.Header, to target) http.Header {
	if to.onlyNew {
		header.Set("If-None-Match", "*")
	}
	return header
}

func putOf(address string, header http.Header, data []byte) request {
	digest := md5.Sum(data)
	header.Set("Content-MD5", base64.StdEncoding.EncodeToString(digest[:]))
	return request{http.MethodPut, address, header, data}
}

func (b *s3Bucket) remove(ctx context.Context, key string) error {
	return b.call(ctx, request{method: http.MethodDelete, url: b.address(key)}, nil)
}

func (b *s3Bucket) put(ctx context.Context, to target, data []byte) error {
	return b.call(ctx, putOf(b.address(to.key), withCondition(b.describe(to), to), data), nil)
}

func (b *s3Bucket) begin(ctx context.Context, to target) (session, error) {
	var started struct {
		ID string `xml:"UploadId"`
	}
	err := b.call(ctx, request{method: http.MethodPost, url: b.address(to.key) + "?uploads=", header: b.describe(to)},
		func(answer *http.Response) error { return decodeBody(answer, xml.Unmarshal, &started) })
	if err == nil && started.ID == "" {
		err = errors.New("the server gave the upload no ID")
	}
	return &s3Session{bucket: b, to: to, url: b.address(to.key) + "?" + queryOf("uploadId", started.ID)}, err
}

type s3Session struct {
	bucket *s3Bucket
	to     target
	url    string

	mu   sync.Mutex
	sent []s3Part
}

type s3Part struct {
	PartNumber int
	ETag       string
}

func (u *s3Session) send(ctx context.Context, number int, data []byte) error {
	const mostParts = 10_000
	if number >= mostParts {
		return format.Limitf("S3 takes at most %d parts: raise Settings.PartBytes", mostParts)
	}
	return u.bucket.call(ctx, putOf(fmt.Sprint(u.url, "&partNumber=", number+1), http.Header{}, data), func(answer *http.Response) error {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.sent = append(u.sent, s3Part{number + 1, answer.Header.Get("ETag")})
		return nil
	})
}

func (u *s3Session) finish(ctx context.Context, number int, data []byte) error {
	if err := u.send(ctx, number, data); err != nil {
		return err
	}
	slices.SortFunc(u.sent, func(a, b s3Part) int { return a.PartNumber - b.PartNumber })
	body, err := xml.Marshal(struct {
		XMLName xml.Name `xml:"http://s3.amazonaws.com/doc/2006-03-01/ CompleteMultipartUpload"`
		Part    []s3Part
	}{Part: u.sent})
	if err != nil {
		return err
	}
	header := withCondition(headerOf("Content-Type", "application/xml"), u.to)
	return u.bucket.call(ctx, request{http.MethodPost, u.url, header, body}, func(answer *http.Response) error {
		// S3 sends its status before it joins the parts, so a failure can follow a 200.
		var outcome struct{ Code string }
		if err := decodeBody(answer, xml.Unmarshal, &outcome); err != nil || outcome.Code == "" {
			return err
		}
		if outcome.Code == "PreconditionFailed" {
			return &refusal{status: http.StatusPreconditionFailed, code: outcome.Code}
		}
		return &refusal{status: http.StatusInternalServerError, code: outcome.Code}
	})
}

func (u *s3Session) abort(ctx context.Context) {
	_ = u.bucket.call(ctx, request{method: http.MethodDelete, url: u.url}, nil) // the upload has already failed
}

const contentType = "application/octet-stream"

// queryOf encodes pairs of names and values, leaving out the empty values.
func queryOf(pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.ReplaceAll(query.Encode(), "+", "%20")
}
