// Package host is a whole function in one file: host(url) is the host that a URL names, or empty text.
package host

import (
	"errors"
	"regexp"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

// Function goes among the Functions of a registry.Plugin.
var Function = expr.Function{Name: "host", Bind: bind}

var hostPattern = regexp.MustCompile(`^(?:\w+://(?:[^/?#]*@)?([^/?#:]*))?`)

func bind(args []expr.Argument) (expr.Kernel, error) {
	if len(args) != 1 || args[0].DType.Kind() != dtype.KindUTF8 {
		return expr.Kernel{}, errors.New("it takes one text")
	}
	return expr.Kernel{Result: dtype.UTF8(), Eval: eval}, nil
}

func eval(x *array.Exec, args []array.Array) (array.Array, error) {
	urls, err := array.As[*array.Bytes](x, args[0], array.All(args[0]))
	if err != nil {
		return nil, err
	}
	hosts := builder.New(x, dtype.UTF8()).(*builder.Bytes)
	for i := range urls.Len() {
		hosts.Append(hostPattern.FindSubmatch(urls.At(i))[1])
	}
	return hosts.Finish()
}
