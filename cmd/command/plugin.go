package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/plugins/remote"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// pluginSet is the plugins that a command works with.
type pluginSet struct {
	registry *registry.Registry
	// editions are those that the added plugins bring, which writing enables.
	editions []string
	// added are the plugins that are not built in.
	added   []registry.Plugin
	sandbox registry.Sandbox
	// reading opens Vortex data with the registry, as the flags ask.
	reading []reader.Option
	// encryption has the keys, for reading and writing alike.
	encryption      encrypted.Config
	mustBeEncrypted []string

	mu       sync.Mutex
	programs []*remote.Program
}

// loadPlugins returns the built-in plugins, those given to [Main], those that the flags name, and those of VORTEX_PLUGINS.
func loadPlugins(cmd *cobra.Command, linked []registry.Plugin) (*pluginSet, error) {
	set := &pluginSet{registry: plugins.Default(), sandbox: newSandbox(pluginTimeout(cmd))}
	if err := set.addAll(cmd, linked); err != nil {
		set.close()
		return nil, err
	}
	return set, nil
}

func (s *pluginSet) addAll(cmd *cobra.Command, linked []registry.Plugin) error {
	for _, plugin := range linked {
		if err := s.register(plugin, useWholly); err != nil {
			return err
		}
	}
	named := namedPlugins(cmd)
	if len(named.firstArgs) > 0 && cmd.Name() != "check" {
		return usagef("--plugin-arg goes after the flag that names its program")
	}
	for _, choice := range named.choices {
		plugin, err := s.start(cmd, choice.path, choice.args)
		if err == nil {
			err = s.register(plugin, choice.use)
		}
		if err != nil {
			return err
		}
	}
	return s.discover(cmd)
}

func (s *pluginSet) register(plugin registry.Plugin, use pluginUse) error {
	add := s.registry.Register
	switch use {
	case useToRead:
		plugin.Writers, plugin.Schemes = nil, nil
	case useInPlace:
		add = s.registry.Replace
	default:
	}
	if err := add(plugin); err != nil {
		return errors.New(strings.Replace(err.Error(), "; Replace takes", "; --replace-plugin takes", 1))
	}
	s.added = append(s.added, plugin)
	for _, edition := range plugin.Editions {
		if use == useWholly || use == useInPlace {
			s.editions = append(s.editions, edition.Name)
		}
	}
	return nil
}

// editionsWith returns the editions that a user names, and those of the plugins in the families of which none is named.
func (s *pluginSet) editionsWith(named []string) []string {
	others := slices.DeleteFunc(slices.Clone(s.editions), func(name string) bool { return namesFamily(named, format.Edition{Name: name}) })
	return append(others, named...)
}

func namesFamily(names []string, e format.Edition) bool {
	return slices.ContainsFunc(names, func(name string) bool { return format.Edition{Name: name}.Family() == e.Family() })
}

func (s *pluginSet) close() {
	for _, program := range s.programs {
		program.Close()
	}
}

// start starts the program or loads the module that is named as PATH, or as PATH@sha256:DIGEST.
func (s *pluginSet) start(cmd *cobra.Command, name string, args []string) (registry.Plugin, error) {
	path, digest, pinned := strings.Cut(name, "@sha256:")
	if strings.EqualFold(filepath.Ext(path), ".wasm") {
		if len(args) > 0 {
			return registry.Plugin{}, usagef("a WebAssembly module takes no --plugin-arg")
		}
		return s.loadModule(cmd.Context(), path, digest, pinned)
	}
	opts := []remote.Option{remote.Args(args...)}
	if timeout := pluginTimeout(cmd); timeout != 0 {
		opts = append(opts, remote.CallTimeout(timeout))
	}
	if pinned {
		opts = append(opts, remote.SHA256(digest))
	}
	if show, _ := cmd.Flags().GetBool("plugin-stderr"); show {
		opts = append(opts, remote.Stderr(cmd.ErrOrStderr()))
	}
	program, err := remote.Start(cmd.Context(), path, opts...)
	if err != nil {
		return registry.Plugin{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.programs = append(s.programs, program)
	return program.Plugin(), nil
}

func (s *pluginSet) loadModule(ctx context.Context, path, digest string, pinned bool) (registry.Plugin, error) {
	module, err := os.ReadFile(path)
	if err != nil {
		return registry.Plugin{}, err
	}
	if got := carried.Digest(module); pinned && !strings.EqualFold(got, digest) {
		return registry.Plugin{}, fmt.Errorf("%s has SHA-256 %s, not the pinned %q", path, got, digest)
	}
	plugin, err := s.sandbox.Load(ctx, module)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return plugin, err
}
