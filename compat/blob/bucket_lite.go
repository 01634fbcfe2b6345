//go:build lite

package blob

import (
	"context"
	"net/url"

	"github.com/vortex/vortex/format"
)

var errLite = format.Unsupportedf("this program was built with the tag lite, which leaves out S3 and Google Cloud Storage")

func (*Store) connectS3(context.Context, string, url.Values) error  { return errLite }
func (*Store) connectGCS(context.Context, string, url.Values) error { return errLite }
