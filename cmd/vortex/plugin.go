package main

import (
	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// pluginSet is the plugins that a command works with.
type pluginSet struct {
	registry *registry.Registry
	// editions are those that the plugin programs bring, which writing enables.
	editions []string
	close    func()
}

func addPluginFlag(root *cobra.Command) {
	root.PersistentFlags().StringArray("plugin", nil, "start the plugin program at `PATH`, and enable its editions; repeatable")
}

// loadPlugins returns the built-in plugins and those that --plugin names.
func loadPlugins(cmd *cobra.Command) (*pluginSet, error) {
	paths, err := cmd.Flags().GetStringArray("plugin")
	if err != nil {
		return nil, err
	}
	if len(paths) > 0 {
		return nil, format.Unsupportedf("plugins in other processes")
	}
	return &pluginSet{registry: plugins.Default(), close: func() {}}, nil
}
