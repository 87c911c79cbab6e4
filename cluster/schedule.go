package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"assay/runner"
	"assay/runner/regress"
)

const schedulePrefix = "nightly-"

// Timetable says when a Schedule runs.
type Timetable struct {
	Cron, Zone string
	// Now also starts a run at once.
	Now bool
}

// Schedule is a regression run that recurs.
type Schedule struct {
	ID   string    `json:"id"`
	Next time.Time `json:"next,omitzero"`
}

// SetSchedule uploads a job's config, data and baseline, and has them compared at
// the given times. It replaces any schedule of the same name and profile.
func (c *Cluster) SetSchedule(ctx context.Context, job *runner.Job, baseline *regress.Baseline, tolerance []string, when Timetable) (*Schedule, error) {
	p, request := job.Graph.Plan, nightlyRequest{Tolerance: tolerance}
	var err error
	if request.Bundle, err = c.uploadBundle(ctx, job); err != nil {
		return nil, err
	}
	if request.Baseline, _, err = c.Store.Put(ctx, baseline.Run); err != nil {
		return nil, err
	}
	id := schedulePrefix + makeSlug(p.Name)
	if p.Profile != "" {
		id += "@" + makeSlug(p.Profile)
	}
	times := client.ScheduleSpec{CronExpressions: []string{when.Cron}, TimeZoneName: when.Zone}
	action := &client.ScheduleWorkflowAction{ID: id, Workflow: nightlyWorkflow, Args: []any{request}, TaskQueue: commonQueue}
	handle := c.temporal.ScheduleClient().GetHandle(ctx, id)
	_, err = c.temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{ID: id, Spec: times, Action: action})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		err = handle.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			s := in.Description.Schedule
			s.Spec, s.Action = &times, action
			return &client.ScheduleUpdate{Schedule: &s}, nil
		}})
	}
	if _, invalid := errors.AsType[*serviceerror.InvalidArgument](err); invalid {
		return nil, runner.InputError{Err: fmt.Errorf("check --cron and --zone: %w", err)}
	}
	if err == nil && when.Now {
		err = handle.Trigger(ctx, client.ScheduleTriggerOptions{})
	}
	if err != nil {
		return nil, err
	}
	d, err := handle.Describe(ctx)
	if err != nil {
		return nil, err
	}
	return newSchedule(id, d.Info.NextActionTimes), nil
}

func newSchedule(id string, next []time.Time) *Schedule {
	if len(next) == 0 {
		return &Schedule{ID: id}
	}
	return &Schedule{id, next[0]}
}

// Schedules lists what SetSchedule has made.
func (c *Cluster) Schedules(ctx context.Context) ([]*Schedule, error) {
	entries, err := c.temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	schedules := []*Schedule{}
	for err == nil && entries.HasNext() {
		var e *client.ScheduleListEntry
		if e, err = entries.Next(); err == nil && e.WorkflowType.Name == nightlyWorkflow {
			schedules = append(schedules, newSchedule(e.ID, e.NextActionTimes))
		}
	}
	return schedules, err
}

// RemoveSchedule deletes a schedule. A run that it has started goes on.
func (c *Cluster) RemoveSchedule(ctx context.Context, id string) error {
	if strings.HasPrefix(id, schedulePrefix) {
		err := c.temporal.ScheduleClient().GetHandle(ctx, id).Delete(ctx)
		if _, missing := errors.AsType[*serviceerror.NotFound](err); !missing {
			return err
		}
	}
	return runner.InputError{Err: fmt.Errorf("there is no schedule %q; `assay-cluster status` lists them", id)}
}
