package blob_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/internal/test/fakestore"
	. "github.com/vortex/vortex/internal/test/testkit"
)

// seaweed is the address of a real S3 server, which runs if VORTEX_WEED names SeaweedFS's program.
var seaweed *url.URL

func TestMain(m *testing.M) {
	if program := os.Getenv("VORTEX_WEED"); program != "" {
		stop, err := startSeaweed(program)
		if err != nil {
			log.Fatal(err)
		}
		defer stop()
	}
	m.Run()
}

func startSeaweed(program string) (stop func(), err error) {
	dir := Must(os.MkdirTemp("", "weed"))
	users := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`,
		fakestore.AccessKey, fakestore.SecretKey)
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(users), 0o600); err != nil {
		return nil, err
	}
	args := strings.Fields(`server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none
		-master.volumeSizeLimitMB=256 -volume.max=1000 -filer.localSocket=filer.sock
		-s3 -s3.ip.bind=127.0.0.1 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock`)
	ports := freePorts(8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", service, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", service, ports[2*i+1]))
	}
	seaweed = &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", ports[0])}
	output := Must(os.Create(filepath.Join(dir, "log")))
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stop = func() { _ = errors.Join(cmd.Process.Kill(), cmd.Wait(), output.Close(), os.RemoveAll(dir)) }
	if err := awaitSeaweed(); err != nil {
		defer stop()
		return nil, fmt.Errorf("SeaweedFS did not start: %w\n%s", err, Must(os.ReadFile(output.Name())))
	}
	return stop, nil
}

func freePorts(n int) (ports []int) {
	for range n {
		listener := Must(net.Listen("tcp", "127.0.0.1:0"))
		defer listener.Close() //nolint:errcheck // held until all are chosen, so that they differ
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func awaitSeaweed() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 90*time.Second)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		_, _ = askS3(ctx, http.MethodPut, seaweed.String()+"/ready", "")
		if _, err = askS3(ctx, http.MethodPut, seaweed.String()+"/ready/ready", "ready"); err == nil {
			break
		}
	}
	return err
}

var (
	identity = aws.Credentials{AccessKeyID: fakestore.AccessKey, SecretAccessKey: fakestore.SecretKey}
	signer   = v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
)

// askS3 makes a signed request that package blob has no use for.
func askS3(ctx context.Context, method, address, body string) (string, error) {
	r := Must(http.NewRequestWithContext(ctx, method, address, strings.NewReader(body)))
	payload := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	r.Header.Set("X-Amz-Content-Sha256", payload)
	if err := signer.SignHTTP(ctx, identity, r, payload, "s3", "us-east-1", time.Now()); err != nil {
		return "", err
	}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close() //nolint:errcheck // it was only read
	if answer.StatusCode != http.StatusOK {
		return "", errors.New(answer.Status)
	}
	text, err := io.ReadAll(answer.Body)
	return string(text), err
}

// newSeaweedServer returns a new bucket of the real server. The proxy keeps the Host header, so signatures hold.
func newSeaweedServer(t *testing.T) *server {
	proxy := httputil.NewSingleHostReverseProxy(seaweed)
	proxy.ErrorLog = log.New(t.Output(), "", 0)
	s := newServer(t, "s3", proxy)
	s.bucket = fmt.Sprint("bucket", time.Now().UnixNano())
	_, err := askS3(t.Context(), http.MethodPut, seaweed.String()+"/"+s.bucket, "")
	require.NoError(t, err)
	return s
}

func TestSignaturesOnARealServer(t *testing.T) {
	if seaweed == nil {
		t.Skip("make integration runs this")
	}
	s := newSeaweedServer(t)
	want, data := noise(t, 1, 100_000)
	const key = "odd key+%20#=é.vortex"
	s.put(t, key, data)
	require.Equal(t, want, Must(numbers(t, Must(s.open(t, key)))))

	store, _ := s.resolve(t, s.url(""))
	require.Equal(t, []string{key}, Must(store.List(t.Context(), "odd key+", 0)))

	get := Must(http.NewRequest(http.MethodGet, s.endpoint+"/"+s.bucket+"/odd%20key%2B%2520%23%3D%C3%A9.vortex?X-Amz-Expires=600", nil))
	signed, _, err := signer.PresignHTTP(t.Context(), identity, get, "UNSIGNED-PAYLOAD", "s3", "us-east-1", time.Now())
	require.NoError(t, err)
	require.Equal(t, want, Must(numbers(t, Must(blob.Open(t.Context(), signed)))))
	_, err = blob.Open(t.Context(), signed+"0")
	require.ErrorIs(t, err, os.ErrPermission)
	require.NotContains(t, err.Error(), "X-Amz")

	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
	s.inject(nil)
	_, err = s.open(t, key)
	require.ErrorIs(t, err, os.ErrPermission)
	require.EqualError(t, err, s.url(key)+": 403 Forbidden (SignatureDoesNotMatch)")
	require.EqualValues(t, 1, s.requests.Load())
}

func TestTheCommandOnARealServer(t *testing.T) {
	program := os.Getenv("VORTEX_COMMAND")
	if seaweed == nil || program == "" {
		t.Skip("make integration runs this")
	}
	s := newSeaweedServer(t)
	vortex := func(args ...string) (string, error) {
		output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
		return string(output), err
	}
	local := filepath.Join(t.TempDir(), "flights.vortex")
	for _, files := range [][2]string{
		{"../../fixtures/demo/flights.csv", local},
		{local, s.url("t/1.vortex")},
		{s.url("t/1.vortex"), s.url("flights.parquet")},
		{s.url("flights.parquet"), s.url("t/2.vortex")},
	} {
		output, err := vortex("convert", files[0], files[1])
		require.NoError(t, err, output)
	}
	rows := Must(vortex("cat", local, "--format", "jsonl"))
	require.NotEmpty(t, rows)
	require.Equal(t, rows, Must(vortex("cat", s.url("t/1.vortex"), "--format", "jsonl")))
	require.Equal(t, rows, Must(vortex("cat", s.url("t/2.vortex"), "--format", "jsonl")))

	Must(vortex("convert", local, s.url("t/2.vortex"), "--force"))
	require.Equal(t, rows+rows, Must(vortex("cat", s.url("t"), "--format", "jsonl")))
	output, err := vortex("convert", local, s.url("t/2.vortex"))
	require.Error(t, err)
	require.Contains(t, output, "use --force")
}
