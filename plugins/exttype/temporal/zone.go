package temporal

import (
	"strings"
	"time"
)

// IsZone reports whether every reader knows a timestamp's zone: it is empty, an offset such as
// "+05:30", or a name in this machine's time zone database.
func IsZone(zone string) bool {
	if zone == "" || strings.EqualFold(zone, "UTC") {
		return true
	}
	if _, isOffset := parseOffset(zone); isOffset {
		return zone != "Z"
	}
	// Go also takes "Local", and the files of two other time scales that lie among the zones.
	folder, _, _ := strings.Cut(zone, "/")
	_, err := time.LoadLocation(zone)
	return err == nil && zone != "Local" && folder != "posix" && folder != "right"
}
