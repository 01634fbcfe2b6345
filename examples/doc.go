// Package examples holds the plugins of docs/plugins.md, and the code that uses them. They are
// there to be read and copied, and use nothing that another module could not.
package examples
