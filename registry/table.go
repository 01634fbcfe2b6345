package registry

import (
	"maps"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
)

// table maps names to values, and remembers their order and which plugin brought each.
type table[K ~string, V any] struct {
	index   map[K]int
	entries []entry[V]
}

type entry[V any] struct {
	plugin string
	value  V
}

// adder is the state of adding one plugin to several tables.
type adder struct {
	plugin  string
	replace bool
	err     error
}

func (t *table[K, V]) addAll(a *adder, what string, values []V, describe func(V) (key K, complete bool)) {
	if t.index == nil {
		t.index = map[K]int{}
	}
	for _, v := range values {
		key, complete := describe(v)
		switch i, taken := t.index[key]; {
		case a.err != nil:
		case key == "" || !complete:
			a.err = format.Invalidf("plugin %s: %s %q lacks its name or a function", a.plugin, what, key)
		case !taken:
			t.index[key], t.entries = len(t.entries), append(t.entries, entry[V]{a.plugin, v})
		case a.replace:
			t.entries[i] = entry[V]{a.plugin, v}
		default:
			a.err = format.Invalidf("plugin %s: %s %q belongs to plugin %s; Replace takes it over", a.plugin, what, key, t.entries[i].plugin)
		}
	}
}

func (t *table[K, V]) clone() table[K, V] {
	return table[K, V]{maps.Clone(t.index), slices.Clone(t.entries)}
}

func (t *table[K, V]) get(key K) (v V, ok bool) {
	i, ok := t.index[key]
	if ok {
		v = t.entries[i].value
	}
	return v, ok
}

func (t *table[K, V]) named(what string, key K) (V, error) {
	v, ok := t.get(key)
	if !ok {
		return v, format.Invalidf("no %s %q (known: %s)", what, key, strings.Join(t.keys(), ", "))
	}
	return v, nil
}

func (t *table[K, V]) keys() (keys []string) {
	for key := range t.index {
		keys = append(keys, string(key))
	}
	slices.Sort(keys)
	return keys
}

func (t *table[K, V]) values() (values []V) {
	values = slices.Grow(values, len(t.entries))
	for _, e := range t.entries {
		values = append(values, e.value)
	}
	return values
}

func (t *table[K, V]) of(plugin string) (values []V) {
	for _, e := range t.entries {
		if e.plugin == plugin {
			values = append(values, e.value)
		}
	}
	return values
}
