package command

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/test/corpus"
	"github.com/vortex/vortex/writer"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vortex": func() { Main() }, "serve-plugin": servePlugin})
}

func TestScripts(t *testing.T) { runScripts(t, "script", "../../fixtures") }

func TestCorpusScripts(t *testing.T) { runScripts(t, "corpus", corpus.Fixtures(t)) }

// runScripts runs those in a folder of testdata, with $DATA naming the folder of their files.
func runScripts(t *testing.T, folder, data string) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", folder), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			path, err := filepath.Abs(data)
			env.Setenv("DATA", path)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"fails": failsWith(exitFailure), "misused": failsWith(exitUsage),
			"program": program, "flip": flip, "halve": halve, "endless": endless, "await": await, "absent": absent, "unheard": unheard,
		},
	})
}

// failsWith returns a command that runs a program, which must give that status and one line on standard error.
func failsWith(status int) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		err := ts.Exec(args[0], args[1:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != status {
			ts.Fatalf("want exit status %d, got %v", status, err)
		}
		if message := ts.ReadFile("stderr"); !strings.HasPrefix(message, "vortex: ") || strings.Count(message, "\n") != 1 {
			ts.Fatalf("want one line from vortex, got %q", message)
		}
	}
}

// flip FILE TEXT changes a bit of the first TEXT in a file.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	at := bytes.Index(data, []byte(args[1]))
	if at < 0 {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	data[at] ^= 1
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
}

// halve FILE cuts off the second half of a file.
func halve(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))/2)))
}

// endless FILE writes a stream of more rows than any command will get through.
func endless(ts *testscript.TestScript, _ bool, args []string) {
	table, err := array.Table(array.Child{Name: "n", Array: builder.NewConstant(scalar.Of(int64(7)), math.MaxInt32)})
	ts.Check(err)
	var data bytes.Buffer
	stream, err := writer.NewStream(context.Background(), &data, table.DType(), writer.NoCompress())
	ts.Check(err)
	for range 1000 {
		ts.Check(stream.Write(table))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data.Bytes(), 0o666))
}

func matches(ts *testscript.TestScript, pattern string) []string {
	paths, err := filepath.Glob(ts.MkAbs(pattern))
	ts.Check(err)
	return paths
}

// await GLOB waits for a file to appear.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); len(matches(ts, args[0])) == 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("nothing matches %s", args[0])
		}
	}
}

// absent GLOB fails if a file matches, hidden or not.
func absent(ts *testscript.TestScript, _ bool, args []string) {
	if paths := matches(ts, args[0]); len(paths) > 0 {
		ts.Fatalf("found %s", paths)
	}
}

// unheard STATUS PROGRAM... runs a program whose standard output is a closed pipe.
func unheard(ts *testscript.TestScript, _ bool, args []string) {
	readEnd, writeEnd, err := os.Pipe()
	ts.Check(err)
	ts.Check(readEnd.Close())
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), writeEnd, ts.Stderr()
	if err := cmd.Run(); strconv.Itoa(cmd.ProcessState.ExitCode()) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
	ts.Check(writeEnd.Close())
}
