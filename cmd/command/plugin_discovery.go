package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/registry"
)

const pluginsVariable = "VORTEX_PLUGINS"

// discover adds the plugins in the folders of VORTEX_PLUGINS. As in PATH, the first of a name wins,
// after any that was named outright. One that cannot be used is left out with a note, since the command may not need it.
func (s *pluginSet) discover(cmd *cobra.Command) error {
	paths, err := pluginsIn(filepath.SplitList(os.Getenv(pluginsVariable)))
	if err != nil {
		return err
	}
	found, errs := make([]registry.Plugin, len(paths)), make([]error, len(paths))
	var starting sync.WaitGroup
	for i, path := range paths {
		starting.Go(func() { found[i], errs[i] = s.start(cmd, path, nil) })
	}
	starting.Wait()
	editions, _ := cmd.Flags().GetStringArray("edition") // only the commands that write have it
	for i, plugin := range found {
		if errs[i] == nil && !slices.ContainsFunc(s.added, func(other registry.Plugin) bool { return other.Name == plugin.Name }) {
			errs[i] = s.register(withoutUnaskedSchemes(plugin, editions), useIfAsked)
		}
		if errs[i] != nil && cmd.Context().Err() == nil {
			printNote(cmd, fmt.Sprintf("a plugin of %s is left out: %v", pluginsVariable, errs[i]))
		}
	}
	return cmd.Context().Err()
}

func pluginsIn(folders []string) (paths []string, err error) {
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		// A relative one would run whatever lies beside the files that are being read.
		if !filepath.IsAbs(folder) {
			return nil, usagef("%s lists %q, which is not an absolute folder", pluginsVariable, folder)
		}
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", pluginsVariable, err)
		}
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); isPlugin(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

func isPlugin(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".wasm") {
		return true
	}
	_, notRunnable := exec.LookPath(path)
	return strings.HasPrefix(filepath.Base(path), "vortex-plugin-") && notRunnable == nil
}

// withoutUnaskedSchemes drops the schemes that need none of the plugin's editions, unless one of those is
// named. They would change what is written merely by being installed.
func withoutUnaskedSchemes(p registry.Plugin, named []string) registry.Plugin {
	var own []format.WireID
	for _, e := range p.Editions {
		if namesFamily(named, e) {
			return p
		}
		own = append(own, e.Arrays...)
	}
	p.Schemes = slices.DeleteFunc(slices.Clone(p.Schemes), func(s registry.Scheme) bool {
		return !slices.ContainsFunc(s.IDs, func(id format.WireID) bool { return slices.Contains(own, id) })
	})
	return p
}
