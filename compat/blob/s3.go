package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	gocloudaws "gocloud.dev/aws"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/vortex/vortex/format"
)

// connectS3 builds the client itself, as gocloud's opener gives no say over retries, and quotes the URL in errors.
func (s *Store) connectS3(ctx context.Context, name string, params url.Values) error {
	take := func(param string) string {
		defer params.Del(param)
		return params.Get(param)
	}
	options := s3blob.Options{EncryptionType: types.ServerSideEncryption(take("ssetype")), KMSEncryptionID: take("kmskeyid")}
	endpoint, style := take("endpoint"), cmp.Or(take("use_path_style"), take("s3ForcePathStyle"))
	pathStyle, err := strconv.ParseBool(cmp.Or(style, "true"))
	if err != nil {
		return format.Invalidf("use_path_style must be true or false")
	}
	config, err := gocloudaws.V2ConfigFromURLParams(ctx, params)
	if err != nil {
		return format.Invalidf("%w", err)
	}
	client := s3.NewFromConfig(config, s.tuneS3, func(o *s3.Options) {
		if endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		// Servers other than Amazon's seldom have a host name for each bucket.
		o.UsePathStyle = pathStyle && (style != "" || o.BaseEndpoint != nil)
	})
	if credentials := client.Options().Credentials; credentials != nil {
		if _, err := credentials.Retrieve(ctx); err != nil {
			return fmt.Errorf("no AWS credentials (a public bucket takes the parameter anonymous=true): %w", err)
		}
	}
	options.RequestChecksumCalculation = config.RequestChecksumCalculation
	s.bucket, err = s3blob.OpenBucket(ctx, client, name, &options)
	s.get = s.getS3
	s.beforeWrite = func(as func(any) bool) error {
		var uploader *transfermanager.Client
		if as(&uploader) {
			*uploader = *transfermanager.New(client, func(o *transfermanager.Options) {
				o.RequestChecksumCalculation = config.RequestChecksumCalculation
				o.PartSizeBytes, o.MultipartUploadThreshold = int64(s.settings.PartBytes), int64(s.settings.PartBytes)
				// Without this, a cancelled upload cannot be aborted, and its parts are billed for ever.
				o.FailTimeout = s.settings.Stall
			})
		}
		return nil
	}
	return err
}

// tuneS3 has the SDK retry listing and writing as the settings say.
func (s *Store) tuneS3(o *s3.Options) {
	o.Region = cmp.Or(o.Region, "us-east-1")
	o.Logger = logging.Nop{}
	o.RetryMaxAttempts = 0
	o.Retryer = retry.NewStandard(func(r *retry.StandardOptions) {
		r.MaxAttempts, r.RateLimiter = s.settings.Attempts, ratelimit.None
		r.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return s.wait(attempt), nil })
	})
	if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
		o.HTTPClient = client.WithTransportOptions(manyConnections, func(t *http.Transport) { t.ResponseHeaderTimeout = s.settings.Stall })
	}
}

func (s *Store) getS3(ctx context.Context, key string, want request) (*response, error) {
	r, err := s.bucket.NewRangeReader(ctx, key, 0, -1, &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
		var input *s3.GetObjectInput
		var options *[]func(*s3.Options)
		if !as(&input) || !as(&options) {
			return errors.New("the S3 driver does not give access to its request")
		}
		if input.Range = &want.bytes; want.ifMatch != "" {
			input.IfMatch = &want.ifMatch
		}
		// The caller retries, since the SDK does not once the body has begun.
		*options = append(*options, func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
		return nil
	}})
	if err != nil {
		return nil, plain(err)
	}
	var output s3.GetObjectOutput
	r.As(&output)
	return &response{
		body: r, length: aws.ToInt64(cmp.Or(output.ContentLength, aws.Int64(-1))),
		contentRange: aws.ToString(output.ContentRange), etag: aws.ToString(output.ETag), modified: r.ModTime().UTC().String(),
	}, nil
}

func s3Refusal(err error) *refusal {
	answer, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok || answer.HTTPStatusCode() < http.StatusMultipleChoices {
		return nil
	}
	r := &refusal{status: answer.HTTPStatusCode()}
	if named, ok := errors.AsType[smithy.APIError](err); ok {
		r.detail = named.ErrorCode()
	}
	if region := answer.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && r.status <= http.StatusBadRequest {
		r.detail += "; the bucket needs the parameter region=" + region
	}
	return r
}
