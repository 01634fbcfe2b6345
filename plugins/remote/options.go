package remote

import (
	"io"
	"time"
)

// An Option changes how a program is run.
type Option func(*config)

type config struct {
	path         string
	args, env    []string
	pinned       bool
	digest       string
	startTimeout time.Duration
	callTimeout  time.Duration
	restarts     int
	readBack     bool
	passStderr   io.Writer
}

func defaults() config {
	return config{startTimeout: 10 * time.Second, callTimeout: 30 * time.Second, restarts: 3, readBack: true}
}

// Args sets the program's arguments.
func Args(args ...string) Option { return func(c *config) { c.args = args } }

// Env adds variables, each as "NAME=value". Of the host's own, a program gets only PATH,
// and on Windows SYSTEMROOT.
func Env(variables ...string) Option { return func(c *config) { c.env = append(c.env, variables...) } }

// SHA256 refuses to start or restart the program unless its file has the given digest, in
// hexadecimal. That does not cover what the file goes on to load, such as a script's imports.
func SHA256(digest string) Option { return func(c *config) { c.pinned, c.digest = true, digest } }

// Stderr passes the program's standard error on to w as it is written. Otherwise only its end is kept, for the host's errors.
func Stderr(w io.Writer) Option { return func(c *config) { c.passStderr = &forgiving{w: w} } }

// StartTimeout sets how long the program has to start and describe itself. The default is 10 seconds.
func StartTimeout(d time.Duration) Option { return func(c *config) { c.startTimeout = d } }

// CallTimeout sets how long the program has for each answer, after which it is killed.
// The default is 30 seconds.
func CallTimeout(d time.Duration) Option { return func(c *config) { c.callTimeout = d } }

// Restarts sets how many times in all a program that has died is started again. The default is 3.
func Restarts(n int) Option { return func(c *config) { c.restarts = n } }

// NoReadBack writes what the program encodes without having it decode that first. It
// saves a call for each chunk, and lets a faulty encoder lose data unnoticed.
func NoReadBack() Option { return func(c *config) { c.readBack = false } }
