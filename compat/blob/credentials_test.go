//go:build !lite

package blob

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/test/fakestore"
)

// sent returns the request that reading a URL would make. Nothing is dialled.
func sent(t *testing.T, location string) *http.Request {
	store, key, err := Resolve(t.Context(), location, Settings{})
	require.NoError(t, err)
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, store.address(key), nil)
	require.NoError(t, err)
	require.NoError(t, store.bucket.authorize(r, nil))
	return r
}

func fileOf(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestTheAddressesOfS3(t *testing.T) {
	fakestore.Isolate(t, "")
	for location, want := range map[string]string{
		"s3://bucket/a b":                                               "https://bucket.s3.us-east-1.amazonaws.com/a%20b",
		"s3://a.b/k?region=cn-north-1":                                  "https://s3.cn-north-1.amazonaws.com.cn/a.b/k",
		"s3://bucket/k?fips=true&dualstack=true":                        "https://bucket.s3-fips.dualstack.us-east-1.amazonaws.com/k",
		"s3://b--usw2-az1--x-s3/k?region=us-west-2":                     "https://b--usw2-az1--x-s3.s3express-usw2-az1.us-west-2.amazonaws.com/k",
		"s3://bucket/k?endpoint=http://store.test/s3/":                  "http://store.test/s3/bucket/k",
		"s3://bucket/k?endpoint=http://store.test&use_path_style=false": "http://bucket.store.test/k",
	} {
		assert.Equal(t, want, sent(t, location).URL.String())
	}
	t.Setenv("AWS_ENDPOINT_URL", "http://all.test")
	t.Setenv("AWS_ENDPOINT_URL_S3", "http://s3.test")
	assert.Equal(t, "s3.test", sent(t, "s3://bucket/k").URL.Host)
}

func TestAWSProfiles(t *testing.T) {
	fakestore.Isolate(t, "")
	t.Setenv("AWS_CONFIG_FILE", fileOf(t, "[profile work]\nregion = eu-west-3\nendpoint_url = http://work.test\n"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", fileOf(t, "[work]\naws_access_key_id = WORK\naws_secret_access_key = s\naws_session_token = TOKEN\n"))
	r := sent(t, "s3://bucket/k?profile=work")
	assert.Equal(t, "http://work.test/bucket/k", r.URL.String())
	assert.Regexp(t, `Credential=WORK/\d+/eu-west-3/s3/`, r.Header.Get("Authorization"))
	assert.Equal(t, "TOKEN", r.Header.Get("X-Amz-Security-Token"))
}

func TestGoogleDefaultCredentials(t *testing.T) {
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "for-%s", "token_type": "Bearer"}`, r.FormValue("refresh_token"))
	}))
	defer tokens.Close()
	t.Setenv("STORAGE_EMULATOR_HOST", "")
	// A file that is named ends the search, whether or not it serves.
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", fileOf(t, `{"type": "authorized_user", "refresh_token": "me", "token_uri": "`+tokens.URL+`"}`))
	r := sent(t, "gs://bucket/a/b")
	assert.Equal(t, "https://storage.googleapis.com/bucket/a%2Fb", r.URL.String())
	assert.Equal(t, "Bearer for-me", r.Header.Get("Authorization"))
	assert.Empty(t, sent(t, "gs://bucket/a?anonymous=true").Header)
}
