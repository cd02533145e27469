package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func (f *File) validate() error {
	if f.Format != FormatVersion {
		return fmt.Errorf("a model file must say `format = %d`", FormatVersion)
	}
	for _, row := range f.Types {
		if err := validateRow(row.Names, row.Versions, row.validate); err != nil {
			return err
		}
	}
	for _, row := range f.Calls {
		if err := validateRow(row.Names, row.Versions, row.validate); err != nil {
			return err
		}
	}
	for _, entry := range f.Entries {
		if err := entry.validate(); err != nil {
			return err
		}
	}
	return nil
}

func validateRow(names []string, versions string, validate func() error) error {
	if len(names) == 0 || slices.Contains(names, "") {
		return errors.New("a row needs `names`")
	}
	if err := checkBraces(names); err != nil {
		return err
	}
	_, err := ParseRange(versions)
	if err == nil {
		err = validate()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", names[0], err)
	}
	return nil
}

func (t *Type) validate() error {
	for _, trait := range t.Traits {
		if traitNames[trait] == 0 {
			return fmt.Errorf("unknown trait %q", trait)
		}
	}
	return nil
}

func (c *Call) validate() error {
	if !slices.Contains(actions, c.Does) {
		return fmt.Errorf("unknown action %q", c.Does)
	}
	if !slices.Contains([]string{"", "always", "imported"}, c.Distinctive) {
		return fmt.Errorf(`distinctive is "always" or "imported", not %q`, c.Distinctive)
	}
	operands := slices.Clone(c.Gives)
	for _, hold := range c.Holds {
		if !slices.Contains(roles, hold.As) {
			return fmt.Errorf("unknown role %q", hold.As)
		}
		if hold.Holder == Process && hold.Via == "" {
			return errors.New("a hold by the process needs `via`")
		}
		operands = append(operands, hold.Holder, hold.Value)
		if hold.While != "" {
			operands = append(operands, hold.While)
		}
	}
	for _, release := range c.Releases {
		if operands = append(operands, release.Holder); release.WhenNone != "" {
			operands = append(operands, release.WhenNone)
		}
	}
	if c.Given != "" {
		operands = append(operands, c.Given)
	}
	if c.PositionalOnly < 0 || c.PositionalOnly > len(c.Params) {
		return fmt.Errorf("`positional-only` is %d, and there are %d params", c.PositionalOnly, len(c.Params))
	}
	if adds := c.Adds; adds != nil {
		if adds.What == "" || adds.Via == "" {
			return errors.New("`adds` needs `what` and `via`")
		}
		if operands = append(operands, adds.Holder); adds.Key != "" {
			operands = append(operands, adds.Key)
		}
	}
	for _, operand := range operands {
		name := strings.TrimSuffix(operand, "[]")
		if !slices.Contains(c.Params, name) && !slices.Contains([]string{Self, Result, Process, Rest, Decorated}, name) {
			return fmt.Errorf("%q is not one of the params", operand)
		}
	}
	return nil
}
