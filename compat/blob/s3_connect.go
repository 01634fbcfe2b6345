//go:build !lite

package blob

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go/encoding/httpbinding"
	gocloudaws "gocloud.dev/aws"

	"github.com/vortex/vortex/format"
)

// connectS3 takes the credentials, the settings and the signer from Amazon's SDK. Its S3
// client is left out, as it takes longer to compile than all of this module.
func (s *Store) connectS3(ctx context.Context, name string, params url.Values) error {
	take := func(param string) string {
		defer params.Del(param)
		return params.Get(param)
	}
	b := &s3Bucket{Store: s, encryption: take("ssetype"), kmsKey: take("kmskeyid")}
	endpoint, style := take("endpoint"), cmp.Or(take("use_path_style"), take("s3ForcePathStyle"))
	config, err := gocloudaws.V2ConfigFromURLParams(ctx, params)
	if err != nil {
		return format.Invalidf("%w", err)
	}
	b.region = cmp.Or(config.Region, "us-east-1")
	endpoint = cmp.Or(endpoint, configuredEndpoint(ctx, config))
	// Servers other than Amazon's seldom have a host name for each bucket.
	pathStyle, err := strconv.ParseBool(cmp.Or(style, strconv.FormatBool(endpoint != "")))
	if err != nil {
		return format.Invalidf("use_path_style must be true or false")
	}
	b.service = "s3"
	if endpoint == "" {
		endpoint, b.service = amazonEndpoint(ctx, config, b.region, name)
	}
	if b.url, err = bucketURL(endpoint, name, pathStyle); err != nil {
		return err
	}
	if config.Credentials != nil && !aws.IsCredentialsProvider(config.Credentials, aws.AnonymousCredentials{}) {
		if _, err := config.Credentials.Retrieve(ctx); err != nil {
			return fmt.Errorf("no AWS credentials (a public bucket takes the parameter anonymous=true): %w", err)
		}
		b.credentials = config.Credentials
		b.signer = v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	}
	if client, ok := config.HTTPClient.(*awshttp.BuildableClient); ok { // it has the certificates of AWS_CA_BUNDLE
		s.client.Transport = withManyConnections(client.GetTransport())
	}
	s.bucket = b
	s.address = func(key string) string { return b.url + "/" + httpbinding.EscapePath(key, false) }
	return nil
}

// setting returns the first answer among the URL, the environment and the shared files that make up a configuration.
func setting[Source, T any](config aws.Config, ask func(Source) (T, bool, error)) (value T) {
	for _, source := range config.ConfigSources {
		if source, ok := source.(Source); ok {
			if answer, found, err := ask(source); found && err == nil {
				return answer
			}
		}
	}
	return value
}

// configuredEndpoint ranks the environment above the shared files, and within each the endpoint of S3 above that of all services.
func configuredEndpoint(ctx context.Context, config aws.Config) string {
	type ignorer interface {
		GetIgnoreConfiguredEndpoints(context.Context) (bool, bool, error)
	}
	type provider interface {
		GetServiceBaseEndpoint(context.Context, string) (string, bool, error)
	}
	if setting(config, func(s ignorer) (bool, bool, error) { return s.GetIgnoreConfiguredEndpoints(ctx) }) {
		return ""
	}
	inFiles := setting(config, func(s provider) (string, bool, error) { return s.GetServiceBaseEndpoint(ctx, "S3") })
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), inFiles, aws.ToString(config.BaseEndpoint))
}

// domains are those of the regions that are not under amazonaws.com, by the start of their names.
var domains = map[string]string{
	"cn-": "amazonaws.com.cn", "eusc-": "amazonaws.eu", "us-iso-": "c2s.ic.gov", "us-isob-": "sc2s.sgov.gov",
	"eu-isoe-": "cloud.adc-e.uk", "us-isof-": "csp.hci.ic.gov",
}

// directoryBucket matches the name of a bucket that lies in one zone.
var directoryBucket = regexp.MustCompile(`--([a-z0-9]+(?:-[a-z0-9]+)+)--x-s3$`)

// amazonEndpoint returns the server of a bucket at Amazon, and the service to sign for.
func amazonEndpoint(ctx context.Context, config aws.Config, region, name string) (endpoint, service string) {
	type fips interface {
		GetUseFIPSEndpoint(context.Context) (aws.FIPSEndpointState, bool, error)
	}
	type dualStack interface {
		GetUseDualStackEndpoint(context.Context) (aws.DualStackEndpointState, bool, error)
	}
	service, zone := "s3", ""
	if match := directoryBucket.FindStringSubmatch(name); match != nil {
		service, zone = "s3express", "-"+match[1]
	}
	host := service
	if setting(config, func(s fips) (aws.FIPSEndpointState, bool, error) { return s.GetUseFIPSEndpoint(ctx) }) == aws.FIPSEndpointStateEnabled {
		host += "-fips"
	}
	host += zone
	stack := setting(config, func(s dualStack) (aws.DualStackEndpointState, bool, error) { return s.GetUseDualStackEndpoint(ctx) })
	if stack == aws.DualStackEndpointStateEnabled {
		host += ".dualstack"
	}
	domain := "amazonaws.com"
	for prefix, other := range domains {
		if strings.HasPrefix(region, prefix) {
			domain = other
		}
	}
	return "https://" + host + "." + region + "." + domain, service
}

// hostLabel matches the names that can go in a host. One with a dot would not match the server's certificate.
var hostLabel = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`)

func bucketURL(endpoint, name string, pathStyle bool) (string, error) {
	server, err := url.Parse(strings.TrimSuffix(endpoint, "/"))
	if err != nil || server.Host == "" || !strings.HasPrefix(server.Scheme, "http") {
		return "", format.Invalidf("the endpoint or the region does not give an http or https URL")
	}
	if pathStyle || !hostLabel.MatchString(name) || net.ParseIP(server.Hostname()) != nil {
		return server.String() + "/" + url.PathEscape(name), nil
	}
	server.Host = name + "." + server.Host
	return server.String(), nil
}
