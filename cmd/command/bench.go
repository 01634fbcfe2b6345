//go:build !lite

package command

import (
	"encoding/json"
	"errors"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/spf13/cobra"
)

func (a *app) newBenchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time scans and writes",
		Long:  "Time scans and writes. Each prints one JSON line, whose seconds are the median after one untimed run.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("missing scan or write") },
	}
	cmd.AddCommand(a.newBenchScanCommand(), a.newBenchWriteCommand())
	return cmd
}

type benchFlags struct {
	runs       int
	cpuProfile string
}

func (f *benchFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.runs, "runs", 5, "time `N` runs")
	cmd.Flags().StringVar(&f.cpuProfile, "cpuprofile", "", "write a CPU profile of the timed runs to `PATH`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.runs < 1 {
			return usagef("--runs must be at least 1")
		}
		return nil
	}
}

type benchResult struct {
	Seconds    float64 `json:"seconds"`
	MinSeconds float64 `json:"min_seconds"`
	MaxSeconds float64 `json:"max_seconds"`
	Runs       int     `json:"runs"`
	Rows       int64   `json:"rows"`
	Bytes      int64   `json:"bytes,omitzero"`
}

// measure runs once untimed and then f.runs times, calling tidy after each, and prints the result.
func (f *benchFlags) measure(cmd *cobra.Command, once func(*benchResult) error, tidy func() error) (err error) {
	var result benchResult
	if err := errors.Join(once(&result), tidy()); err != nil {
		return err
	}
	if f.cpuProfile != "" {
		stop, startErr := startProfile(f.cpuProfile)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	var seconds []float64
	for range f.runs {
		result = benchResult{Runs: f.runs}
		start := time.Now()
		err := once(&result)
		seconds = append(seconds, time.Since(start).Seconds())
		if err := errors.Join(err, tidy()); err != nil {
			return err
		}
	}
	slices.Sort(seconds)
	result.Seconds = (seconds[(f.runs-1)/2] + seconds[f.runs/2]) / 2
	result.MinSeconds, result.MaxSeconds = seconds[0], seconds[f.runs-1]
	return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
}

func startProfile(path string) (stop func() error, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, nil
}
