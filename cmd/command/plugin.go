package command

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/remote"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// pluginSet is the plugins that a command works with.
type pluginSet struct {
	registry *registry.Registry
	// editions are those that the added plugins bring, which writing enables.
	editions []string
	programs []*remote.Program
	// reading opens Vortex data with the registry, as the flags ask.
	reading []reader.Option
}

func addPluginFlag(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArray("plugin", nil,
		"start the plugin program at `PATH`, and enable its editions; PATH@sha256:DIGEST pins it; repeatable")
	flags.Duration("plugin-timeout", 30*time.Second, "kill a plugin program that takes longer than this to answer")
}

// loadPlugins returns the built-in plugins, those given to [Main], and those that --plugin names.
func loadPlugins(cmd *cobra.Command, linked []registry.Plugin) (*pluginSet, error) {
	paths, err := cmd.Flags().GetStringArray("plugin")
	if err != nil {
		return nil, err
	}
	set := &pluginSet{registry: plugins.Default()}
	for _, plugin := range linked {
		if err := set.register(plugin); err != nil {
			return nil, err
		}
	}
	for _, path := range paths {
		if err := set.add(cmd, path); err != nil {
			set.close()
			return nil, err
		}
	}
	return set, nil
}

func (s *pluginSet) add(cmd *cobra.Command, path string) error {
	program, err := startPlugin(cmd, path)
	if err != nil {
		return err
	}
	s.programs = append(s.programs, program)
	return s.register(program.Plugin())
}

func (s *pluginSet) register(plugin registry.Plugin) error {
	for _, edition := range plugin.Editions {
		s.editions = append(s.editions, edition.Name)
	}
	return s.registry.Register(plugin)
}

func (s *pluginSet) close() {
	for _, program := range s.programs {
		program.Close()
	}
}

// startPlugin starts the program that is named as PATH, or as PATH@sha256:DIGEST.
func startPlugin(cmd *cobra.Command, name string) (*remote.Program, error) {
	timeout, err := cmd.Flags().GetDuration("plugin-timeout")
	if err != nil {
		return nil, err
	}
	opts := []remote.Option{remote.CallTimeout(timeout)}
	path, digest, pinned := strings.Cut(name, "@sha256:")
	if pinned {
		opts = append(opts, remote.SHA256(digest))
	}
	return remote.Start(cmd.Context(), path, opts...)
}
