// Package cluster computes a run's trials on several machines, through Temporal.
//
// A client puts the config and data in a store, and starts a workflow. That assigns
// ranges of tasks to workers, which put their Records in the store. The client reads
// them, and writes the usual result folder. Temporal carries only keys and counts.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/BurntSushi/toml"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"assay/cluster/store"
	"assay/internal/build"
)

// The names that Temporal knows. Workers of every build share those of nightly runs,
// so they must not change.
const (
	sweepWorkflow    = "assay-sweep"
	batchActivity    = "assay-batch"
	subtasksWorkflow = "assay-subtasks"
	subtasksActivity = "assay-compute-subtasks"
	yieldSignal      = "yield"
	nightlyWorkflow  = "assay-nightly"
	regressActivity  = "assay-regress"
	// commonQueue is polled by every worker. It carries nightly runs, and its pollers
	// are the list of workers.
	commonQueue = "assay"
)

// Build identifies a program. Only workers of a job's Build take its tasks.
type Build struct {
	Version  string `json:"version"`
	Platform string `json:"platform"`
	// ID is a hash of the executable.
	ID string `json:"id"`
}

func (b Build) String() string { return fmt.Sprintf("%.12s (%s, %s)", b.ID, b.Version, b.Platform) }

func (b Build) taskQueue() string { return "assay/" + b.Platform + "/" + b.ID }

// Cluster is a connection to Temporal and to the store.
type Cluster struct {
	// Store is nil until it is set. Asking about jobs and ending them needs none.
	Store *store.Store
	// Build is this program's.
	Build Build

	temporal  client.Client
	namespace string
	messages  io.Writer
}

// Dial connects to the server that Temporal's environment variables and config file
// name. Messages for the user go to w. So do the SDK's, from the given level up.
func Dial(ctx context.Context, w io.Writer, level slog.Level) (*Cluster, error) {
	id, err := build.ID()
	if err != nil {
		return nil, err
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if syntax, ok := errors.AsType[toml.ParseError](err); ok { // Its text may quote an API key.
		return nil, fmt.Errorf("line %d of Temporal's config file is not TOML", syntax.Position.Line)
	} else if err != nil {
		return nil, fmt.Errorf("cannot use Temporal's settings: %w", err)
	}
	if options.Namespace == "" {
		options.Namespace = client.DefaultNamespace
	}
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level})))
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal; start it, or name it in TEMPORAL_ADDRESS: %w", err)
	}
	return &Cluster{Build: Build{build.Version(), build.Platform, id}, temporal: temporal, namespace: options.Namespace, messages: w}, nil
}

// Close ends the connection.
func (c *Cluster) Close() {
	c.temporal.Close()
	if c.Store != nil {
		_ = c.Store.Close() // Every write has been finished or abandoned.
	}
}

func (c *Cluster) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.messages, format+"\n", args...)
}
