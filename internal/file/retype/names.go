package retype

import (
	"strconv"

	"github.com/vortex/vortex/format/dtype"
)

// DistinctNames returns dt with a number added to the name of each field, at any depth, that repeats
// an earlier one of its struct. Rust Vortex finds fields by name, and would read the first in place of both.
func DistinctNames(dt dtype.DType) dtype.DType {
	dt, _ = dt.MapChildren(func(child dtype.DType) (dtype.DType, error) { return DistinctNames(child), nil })
	taken := make(map[string]bool, len(dt.Fields()))
	for _, f := range dt.Fields() {
		taken[f.Name] = true
	}
	if len(taken) == len(dt.Fields()) {
		return dt
	}
	fields, uses := make([]dtype.Field, len(dt.Fields())), map[string]int{}
	for i, f := range dt.Fields() {
		fields[i] = f
		uses[f.Name]++
		if uses[f.Name] == 1 {
			continue
		}
		for taken[f.Name+"_"+strconv.Itoa(uses[f.Name])] {
			uses[f.Name]++
		}
		fields[i].Name += "_" + strconv.Itoa(uses[f.Name])
		taken[fields[i].Name] = true
	}
	return dtype.Struct(fields...).WithNullable(dt.Nullable())
}
