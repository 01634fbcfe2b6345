// Package carried names the attachments in which a file says what it needs beyond the built-in plugins.
// All but a module's bytes is in the names, which come with the footer. Words are escaped as in a URL's path.
//
//	vortexgo.plugin/NAME VERSION ID...    empty: the plugin that reads those IDs
//	vortexgo.decoder/SHA256 ID...         a WebAssembly module that decodes those IDs
package carried

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const (
	pluginPrefix  = "vortexgo.plugin/"
	decoderPrefix = "vortexgo.decoder/"
)

// IsReserved reports whether an ID is under a prefix of Rust Vortex or of this project.
func IsReserved[T ~string](id T) bool {
	prefix, _, _ := strings.Cut(string(id), ".")
	return prefix == "vortex" || prefix == "fastlanes" || prefix == "vortexgo"
}

// Describes reports whether an attachment is of this package, and so is true of any copy of the file's segments.
func Describes(attachment string) bool {
	return strings.HasPrefix(attachment, pluginPrefix) || strings.HasPrefix(attachment, decoderPrefix)
}

// Plugin is a plugin that a file needs.
type Plugin struct {
	Name, Version string
	IDs           []string
}

// Attachment returns the name that records p.
func (p Plugin) Attachment() string { return join(pluginPrefix, p.IDs, p.Name, p.Version) }

// Plugins returns those that some attachments record.
func Plugins(attachments []string) (plugins []Plugin) {
	for _, name := range attachments {
		if words := split(pluginPrefix, name); len(words) > 2 {
			plugins = append(plugins, Plugin{words[0], words[1], words[2:]})
		}
	}
	return plugins
}

// Decoder is a module that a file carries.
type Decoder struct {
	Digest string
	IDs    []string
}

// Digest returns the SHA-256 of a module, in hexadecimal.
func Digest(module []byte) string { return fmt.Sprintf("%x", sha256.Sum256(module)) }

// Attachment returns the name under which the module is stored.
func (d Decoder) Attachment() string { return join(decoderPrefix, d.IDs, d.Digest) }

// Decoders returns those among some attachments.
func Decoders(attachments []string) (decoders []Decoder) {
	for _, name := range attachments {
		if words := split(decoderPrefix, name); len(words) > 1 {
			decoders = append(decoders, Decoder{words[0], words[1:]})
		}
	}
	return decoders
}

func join(prefix string, ids []string, first ...string) string {
	words := slices.Concat(first, ids)
	for i, word := range words {
		words[i] = url.PathEscape(word)
	}
	return prefix + strings.Join(words, " ")
}

// split returns nothing for another kind of name, or one that is malformed.
func split(prefix, name string) (words []string) {
	rest, ok := strings.CutPrefix(name, prefix)
	if !ok {
		return nil
	}
	for escaped := range strings.SplitSeq(rest, " ") {
		word, err := url.PathUnescape(escaped)
		if err != nil {
			return nil
		}
		words = append(words, word)
	}
	return words
}
