package sdk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Info is what a [Plugin] tells the host about itself.
type Info struct {
	Name        string       `json:"name"`
	Version     string       `json:"version"`
	Description string       `json:"description,omitempty"`
	Settings    []Param      `json:"settings,omitempty"`
	Fits        bool         `json:"fits"`
	Compares    bool         `json:"compares"`
	Actions     []ActionInfo `json:"actions,omitempty"`
}

// ActionInfo describes an [Action].
type ActionInfo struct {
	Name        string  `json:"name"`
	Description string  `json:"description,omitempty"`
	Params      []Param `json:"params,omitempty"`
	NeedsStream bool    `json:"needs_stream"`
	Writes      bool    `json:"writes"`
	Admin       bool    `json:"admin"`
}

// Info describes p.
func (p Plugin) Info() Info {
	info := Info{Name: p.Name, Version: p.Version, Description: p.Description, Settings: p.Settings}
	_, info.Fits = p.Analyzer.(Fitter)
	_, info.Compares = p.Analyzer.(Comparer)
	for _, a := range p.Actions {
		info.Actions = append(info.Actions, ActionInfo{a.Name, a.Description, a.Params, a.NeedsStream, a.Writes, a.Admin})
	}
	return info
}

// Action finds an action by name.
func (p Plugin) Action(name string) (Action, bool) {
	if i := slices.IndexFunc(p.Actions, func(a Action) bool { return a.Name == name }); i >= 0 {
		return p.Actions[i], true
	}
	return Action{}, false
}

// Validate reports why p cannot be served.
func (p Plugin) Validate() error {
	if p.Analyzer == nil {
		return errors.New("the plugin has no Analyzer")
	}
	for _, a := range p.Actions {
		if a.Run == nil {
			return fmt.Errorf("action %q has no Run", a.Name)
		}
	}
	return p.Info().Validate()
}

// Action finds an action by name. Its error is an [ErrNotFound] that lists the actions there are.
func (info Info) Action(name string) (ActionInfo, error) {
	var names []string
	for _, a := range info.Actions {
		if a.Name == name {
			return a, nil
		}
		names = append(names, a.Name)
	}
	return ActionInfo{}, fmt.Errorf("%w: %s has no action %q (it has %s)", ErrNotFound, info.Name, name, listOrNone(names))
}

// Validate reports why the host would refuse this description.
func (info Info) Validate() error {
	if !isWord(info.Name, lower, lower+digits+"-") {
		return fmt.Errorf("plugin name %.80q must be lower-case letters, digits and hyphens, starting with a letter", info.Name)
	}
	if !isWord(info.Version, letters+digits, letters+digits+".-+_") {
		return fmt.Errorf("version %.80q must be letters, digits and any of .-+_, such as 1.0.0", info.Version)
	}
	if err := validateNames("setting", paramNames(info.Settings)); err != nil {
		return err
	}
	var actions []string
	for _, a := range info.Actions {
		actions = append(actions, a.Name)
		if err := validateNames("parameter", paramNames(a.Params)); err != nil {
			return fmt.Errorf("action %.80q: %w", a.Name, err)
		}
	}
	return validateNames("action", actions)
}

func validateNames(what string, names []string) error {
	if len(names) > maxDeclared {
		return fmt.Errorf("%d %ss; the limit is %d", len(names), what, maxDeclared)
	}
	for i, name := range names {
		if !isWord(name, letters, letters+digits+"-_") {
			return fmt.Errorf("%s name %.80q must be letters, digits, hyphens and underscores, starting with a letter", what, name)
		}
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("%s %q is declared twice", what, name)
		}
	}
	return nil
}

func paramNames(params []Param) []string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	return names
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Prepare does to req what the host does before it runs this action: it checks for a stream, fills in defaults,
// and makes the blobs read-only unless the action declares that it writes.
func (a ActionInfo) Prepare(req *ActionRequest) (err error) {
	if a.NeedsStream && len(req.Streams) == 0 {
		return Invalid("%s needs a stream or a file", a.Name)
	}
	if req.Progress == nil {
		req.Progress = func(string) {}
	}
	if !a.Writes && req.Host != nil {
		req.Host = readOnlyHost{req.Host}
	}
	req.Params, err = req.Params.Resolve(a.Params)
	return err
}

type readOnlyHost struct{ Host }

func (readOnlyHost) PutBlob(context.Context, string, []byte) error {
	return errors.New("only an action that declares Writes may change blobs")
}
