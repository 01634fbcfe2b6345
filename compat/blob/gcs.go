//go:build !lite

package blob

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/vortex/vortex/format"
)

// gcsBucket speaks the JSON API of Google Cloud Storage.
type gcsBucket struct {
	*Store
	objects, uploads string // the URLs of the two collections
	// tokens is nil for anonymous requests.
	tokens oauth2.TokenSource
}

func (s *Store) connectGCS(ctx context.Context, name string, params url.Values) error {
	anonymous, err := strconv.ParseBool(cmp.Or(params.Get("anonymous"), "false"))
	params.Del("anonymous")
	if err != nil || len(params) > 0 {
		return format.Invalidf("the only parameter of a gs URL is anonymous=true")
	}
	b, server := &gcsBucket{Store: s}, "https://storage.googleapis.com"
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		if server, err = emulatorURL(emulator); err != nil {
			return err
		}
	} else if !anonymous {
		// Tokens are refreshed long after this call, under the context that is given now.
		ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Timeout: s.settings.Stall})
		if b.tokens, err = google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/cloud-platform"); err != nil {
			return fmt.Errorf("no Google credentials (a public bucket takes the parameter anonymous=true): %w", err)
		}
	}
	collection := "/storage/v1/b/" + url.PathEscape(name) + "/o"
	b.objects, b.uploads = server+collection, server+"/upload"+collection
	s.bucket = b
	s.address = func(key string) string { return server + "/" + url.PathEscape(name) + "/" + url.PathEscape(key) }
	return nil
}

// emulatorURL reads a host and a port, with or without a scheme.
func emulatorURL(emulator string) (string, error) {
	if !strings.Contains(emulator, "://") {
		emulator = "http://" + emulator
	}
	server, err := url.Parse(emulator)
	if err != nil || server.Host == "" {
		return "", format.Invalidf("STORAGE_EMULATOR_HOST names no host")
	}
	return server.Scheme + "://" + server.Host, nil
}

func (b *gcsBucket) authorize(r *http.Request, _ []byte) error {
	if b.tokens == nil {
		return nil
	}
	token, err := b.tokens.Token()
	if err == nil {
		token.SetAuthHeader(r)
	}
	return err
}

func (*gcsBucket) explain(r *refusal, _ http.Header, body []byte) {
	var answer struct {
		Error struct{ Errors []struct{ Reason string } }
	}
	if json.Unmarshal(body, &answer) == nil && len(answer.Error.Errors) > 0 {
		r.code = answer.Error.Errors[0].Reason
	}
}

func (*gcsBucket) parts() (multiple, atOnce int) { return 256 << 10, 1 }

type gcsObject struct {
	Name        string            `json:"name"`
	ContentType string            `json:"contentType,omitempty"`
	CRC32C      string            `json:"crc32c,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
}

func (b *gcsBucket) list(ctx context.Context, prefix, delimiter, token string) (keys []string, next string, err error) {
	query := queryOf("prefix", prefix, "delimiter", delimiter, "pageToken", token, "fields", "items(name),nextPageToken")
	var page struct {
		Items         []gcsObject
		NextPageToken string
	}
	err = b.call(ctx, request{method: http.MethodGet, url: b.objects + "?" + query},
		func(answer *http.Response) error { return decodeBody(answer, json.Unmarshal, &page) })
	for _, object := range page.Items {
		keys = append(keys, object.Name)
	}
	return keys, page.NextPageToken, err
}

func (b *gcsBucket) mark(ctx context.Context, key string) (string, error) {
	var object gcsObject
	err := b.call(ctx, request{method: http.MethodGet, url: b.objects + "/" + url.PathEscape(key)},
		func(answer *http.Response) error { return decodeBody(answer, json.Unmarshal, &object) })
	return object.Metadata[markKey], err
}

// describe returns the URL of an upload of the given kind, and the object's description.
func (b *gcsBucket) describe(to target, kind, checksum string) (address string, description []byte) {
	address = b.uploads + "?" + queryOf("uploadType", kind, "name", to.key)
	if to.onlyNew {
		address += "&ifGenerationMatch=0"
	}
	description, _ = json.Marshal(gcsObject{to.key, contentType, checksum, map[string]string{markKey: to.mark}}) // strings cannot fail
	return address, description
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func spellChecksum(crc uint32) string {
	return base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, crc))
}

func (b *gcsBucket) remove(ctx context.Context, key string) error {
	return b.call(ctx, request{method: http.MethodDelete, url: b.objects + "/" + url.PathEscape(key)}, nil)
}

func (b *gcsBucket) put(ctx context.Context, to target, data []byte) error {
	address, description := b.describe(to, "multipart", spellChecksum(crc32.Checksum(data, castagnoli)))
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	add := func(kind string, content []byte) { // writing to memory cannot fail
		part, _ := w.CreatePart(textproto.MIMEHeader{"Content-Type": {kind}})
		_, _ = part.Write(content)
	}
	add("application/json", description)
	add(contentType, data)
	_ = w.Close()
	return b.call(ctx, request{http.MethodPost, address, headerOf("Content-Type", "multipart/related; boundary="+w.Boundary()), body.Bytes()}, nil)
}

func (b *gcsBucket) begin(ctx context.Context, to target) (session, error) {
	address, description := b.describe(to, "resumable", "")
	u := &gcsSession{bucket: b}
	err := b.call(ctx, request{http.MethodPost, address, headerOf("Content-Type", "application/json"), description}, func(answer *http.Response) error {
		location, err := answer.Location()
		if err == nil {
			u.url = location.String()
		}
		return err
	})
	return u, err
}

// gcsSession is a resumable upload, whose parts go in order.
type gcsSession struct {
	bucket *gcsBucket
	url    string
	stored int64
	crc    uint32
}

func (u *gcsSession) send(ctx context.Context, _ int, data []byte) error {
	return u.transfer(ctx, data, false)
}

func (u *gcsSession) finish(ctx context.Context, _ int, data []byte) error {
	return u.transfer(ctx, data, true)
}

// transfer sends data until the server has all of it. It may keep less than it is sent, and ignores what it already has.
func (u *gcsSession) transfer(ctx context.Context, data []byte, last bool) error {
	u.crc = crc32.Update(u.crc, castagnoli, data)
	start, end := u.stored, u.stored+int64(len(data))
	total, checksum := "*", ""
	if last {
		total, checksum = fmt.Sprint(end), "crc32c="+spellChecksum(u.crc)
	}
	for done := false; !done; {
		span := fmt.Sprintf("bytes %d-%d/%s", u.stored, end-1, total)
		r := request{http.MethodPut, u.url, headerOf("Content-Range", span, "X-Goog-Hash", checksum), data[u.stored-start:]}
		err := u.bucket.call(ctx, r, func(answer *http.Response) error {
			if last && answer.StatusCode != http.StatusPermanentRedirect {
				done = true
				return nil
			}
			var lastByte int64
			_, err := fmt.Sscanf(answer.Header.Get("Range"), "bytes=0-%d", &lastByte)
			if err != nil || lastByte < u.stored || lastByte >= end || last && lastByte == end-1 {
				return cutShort{errors.New("the server did not keep the part")}
			}
			u.stored, done = lastByte+1, lastByte+1 == end
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// abort does nothing: an unfinished upload is not billed, and expires.
func (*gcsSession) abort(context.Context) {}
