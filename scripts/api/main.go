// Command api keeps the record of a module's exported API, one line for each thing promised.
//
//	api record FOLDER FILE   writes the API of the module in FOLDER to FILE
//	api check FOLDER FILE    fails if the module no longer has a line of FILE
//
// An interface's line names all its methods, so gaining one loses that line.
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 4 || os.Args[1] != "record" && os.Args[1] != "check" {
		fmt.Fprintln(os.Stderr, "usage: api record|check FOLDER FILE")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(verb, folder, file string) error {
	lines, err := moduleLines(folder)
	if err != nil {
		return err
	}
	if verb == "record" {
		return os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o644)
	}
	record, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if gone := missing(strings.Split(strings.TrimSpace(string(record)), "\n"), lines); len(gone) > 0 {
		return fmt.Errorf("%s promises what has changed or is gone:\n%s", file, strings.Join(gone, "\n"))
	}
	return nil
}

// missing returns the recorded lines that are not among the current ones.
func missing(recorded, current []string) []string {
	kept := map[string]bool{}
	for _, line := range current {
		kept[line] = true
		// A method of a value is one of its pointer too.
		kept[strings.Replace(line, ": method (", ": method (*", 1)] = true
	}
	return slices.DeleteFunc(slices.Clone(recorded), func(line string) bool { return kept[line] })
}

// moduleLines returns the sorted API of a module's importable packages, from the compiler's export data.
func moduleLines(folder string) (lines []string, err error) {
	const fields = "{{.ImportPath}}\t{{.Export}}\t{{if and (not .DepOnly) .GoFiles (ne .Name `main`)}}{{.Module.Path}}{{end}}"
	list := exec.Command("go", "list", "-C", folder, "-deps", "-export", "-f", fields, "./...")
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, err
	}
	exports, public := map[string]string{}, map[string]string{}
	for line := range strings.Lines(string(listing)) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		exports[cells[0]] = cells[1]
		if cells[2] != "" && !strings.Contains(cells[0]+"/", "/internal/") {
			public[cells[0]] = cells[2]
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for importPath, module := range public {
		pkg, err := packages.Import(importPath)
		if err != nil {
			return nil, err
		}
		lines = append(lines, packageLines(pkg, module)...)
	}
	slices.Sort(lines)
	return lines, nil
}
