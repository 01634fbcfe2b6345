package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"cloud.google.com/go/storage"
	"github.com/googleapis/gax-go/v2"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/gcp"
	"google.golang.org/api/googleapi"

	"github.com/vortex/vortex/format"
)

// connectGCS finds the credentials itself, as gocloud's opener prints to standard output if there are none.
func (s *Store) connectGCS(ctx context.Context, name string, params url.Values) error {
	anonymous, err := strconv.ParseBool(cmp.Or(params.Get("anonymous"), "false"))
	if params.Del("anonymous"); err != nil || len(params) > 0 {
		return format.Invalidf("the only parameter of a gs URL is anonymous=true")
	}
	// Tokens are refreshed long after this call, under the context that is given now.
	ctx = context.WithoutCancel(ctx)
	transport := newTransport(func(t *http.Transport) { t.ResponseHeaderTimeout = s.settings.Stall })
	server, client := "https://storage.googleapis.com", gcp.NewAnonymousHTTPClient(transport)
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		server = "http://" + strings.TrimPrefix(emulator, "http://")
	} else if !anonymous {
		credentials, err := gcp.DefaultCredentials(ctx)
		if err != nil {
			return fmt.Errorf("no Google credentials (a public bucket takes the parameter anonymous=true): %w", err)
		}
		if client, err = gcp.NewHTTPClient(transport, credentials.TokenSource); err != nil {
			return err
		}
	}
	if s.bucket, err = gcsblob.OpenBucket(ctx, client, name, nil); err != nil {
		return err
	}
	// By default the SDK retries a listing without end, and an upload not at all.
	var sdk *storage.Client
	if s.bucket.As(&sdk) {
		sdk.SetRetry(storage.WithPolicy(storage.RetryAlways), storage.WithMaxAttempts(s.settings.Attempts),
			storage.WithBackoff(gax.Backoff{Initial: s.settings.Backoff, Max: maxBackoff, Multiplier: 2}))
	}
	s.beforeWrite = s.boundGCSUpload
	// This is the address that the SDK reads from. Its own reader reopens a broken response with no bound and no wait.
	s.get = func(ctx context.Context, key string, r request) (*response, error) {
		return getRange(ctx, &client.Client, server+"/"+url.PathEscape(name)+"/"+url.PathEscape(key), r)
	}
	return nil
}

// boundGCSUpload counts an upload's attempts, as the SDK applies its own bound to every call but that.
func (s *Store) boundGCSUpload(as func(any) bool) error {
	var object **storage.ObjectHandle
	var w *storage.Writer
	var failures atomic.Int64
	if as(&object) {
		*object = (*object).Retryer(storage.WithErrorFunc(func(err error) bool {
			return err != nil && transient(plain(err)) && failures.Add(1) < int64(s.settings.Attempts)
		}))
	}
	if as(&w) {
		w.ProgressFunc = func(int64) { failures.Store(0) }
	}
	return nil
}

func gcsRefusal(err error) *refusal {
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		r := &refusal{status: answer.Code}
		if len(answer.Errors) > 0 {
			r.detail = answer.Errors[0].Reason
		}
		return r
	}
	return nil
}
