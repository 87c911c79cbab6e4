package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
)

// Worker is a process that computes batches.
type Worker struct {
	Name  string `json:"name"`
	Cores int    `json:"cores"`
	Build Build  `json:"build"`
	// Seen is when it last asked for work.
	Seen time.Time `json:"seen,omitzero"`
}

// identity is how the worker names itself to Temporal, which then lists it.
func (w Worker) identity() string {
	w.Seen = time.Time{}
	text, _ := json.Marshal(w) // It is plain data.
	return string(text)
}

// taskQueue is polled by this worker alone.
func (w Worker) taskQueue() string { return w.Build.taskQueue() + "/" + w.Name }

// workerExpiry is well past the minute that one poll lasts.
const workerExpiry = 100 * time.Second

// Workers lists the workers of every build. One that was killed stays for a while.
func (c *Cluster) Workers(ctx context.Context) ([]Worker, error) {
	lastSeen, err := c.listPollers(ctx)
	if err != nil {
		return nil, err
	}
	workers := []Worker{}
	for identity, seen := range lastSeen {
		w := Worker{Seen: seen}
		if json.Unmarshal([]byte(identity), &w) == nil && time.Since(w.Seen) < workerExpiry {
			workers = append(workers, w)
		}
	}
	slices.SortFunc(workers, func(a, b Worker) int { return cmp.Compare(a.Name, b.Name) })
	return workers, nil
}

// listPollers returns when each poller of the common queue last polled, by identity. The plain
// description of a queue covers only its root partition. The enhanced one covers all, but is
// optional for a server.
func (c *Cluster) listPollers(ctx context.Context) (map[string]time.Time, error) {
	root, err := c.temporal.DescribeTaskQueue(ctx, commonQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err != nil {
		return nil, err
	}
	lastSeen := map[string]time.Time{}
	for _, poller := range root.Pollers {
		lastSeen[poller.Identity] = poller.LastAccessTime.AsTime()
	}
	all, _ := c.temporal.DescribeTaskQueueEnhanced(ctx, client.DescribeTaskQueueEnhancedOptions{
		TaskQueue: commonQueue, Versions: &client.TaskQueueVersionSelection{Unversioned: true}, ReportPollers: true,
	})
	for _, version := range all.VersionsInfo { //nolint:staticcheck // Its replacement lists no pollers.
		for _, queue := range version.TypesInfo {
			for _, poller := range queue.Pollers {
				if poller.LastAccessTime.After(lastSeen[poller.Identity]) {
					lastSeen[poller.Identity] = poller.LastAccessTime
				}
			}
		}
	}
	return lastSeen, nil
}

func (c *Cluster) countCores(ctx context.Context) (cores int, err error) {
	workers, err := c.Workers(ctx)
	for _, w := range workers {
		if w.Build == c.Build {
			cores += w.Cores
		}
	}
	return cores, err
}

// maxListedWorkers keeps the message about a large cluster short.
const maxListedWorkers = 5

// explainIdle says why no worker is on a job of the given build.
func explainIdle(workers []Worker, build Build) string {
	if len(workers) == 0 {
		return "no worker is running; start one with `assay-cluster worker`"
	}
	if slices.ContainsFunc(workers, func(w Worker) bool { return w.Build == build }) {
		return "the workers of its build are busy with other jobs, or have just stopped"
	}
	var others []string
	for _, w := range workers[:min(len(workers), maxListedWorkers)] {
		others = append(others, fmt.Sprintf("%s has %s", w.Name, w.Build))
	}
	return fmt.Sprintf("it needs the build %s, but %s; start a worker from a copy of the program that started the job", build, strings.Join(others, ", "))
}
