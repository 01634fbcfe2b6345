// Package exttype is the parent of the built-in extension types. Its example
// defines one more; docs/extension-types.md has the contract.
package exttype
