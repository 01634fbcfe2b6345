package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/reader"
)

// Plugin is one that a file says it needs.
type Plugin struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	IDs     []string `json:"ids"`
}

// Decoder is a WebAssembly module that a file carries.
type Decoder struct {
	SHA256 string   `json:"sha256"`
	IDs    []string `json:"ids"`
}

// addPlugins adds those of a file that an earlier one has not had.
func (s *Summary) addPlugins(file *reader.File) {
	for _, p := range carried.Plugins(file.AttachmentNames()) {
		if !slices.ContainsFunc(s.Plugins, func(other Plugin) bool { return other.Name == p.Name && other.Version == p.Version }) {
			s.Plugins = append(s.Plugins, Plugin(p))
		}
	}
	for _, d := range carried.Decoders(file.AttachmentNames()) {
		if !slices.ContainsFunc(s.Decoders, func(other Decoder) bool { return other.SHA256 == d.Digest }) {
			s.Decoders = append(s.Decoders, Decoder{d.Digest, d.IDs})
		}
	}
}

func (s *Summary) pluginFacts() (rows [][]string) {
	for _, p := range s.Plugins {
		rows = append(rows, []string{"plugin", strings.TrimSpace(p.Name+" "+p.Version) + ", for " + join(p.IDs)})
	}
	for _, d := range s.Decoders {
		rows = append(rows, []string{"decoder", fmt.Sprintf("WebAssembly for %s, sha256:%s", join(d.IDs), d.SHA256)})
	}
	return rows
}
