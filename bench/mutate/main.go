// Mutate measures how well the tests hold the code: it switches conditions off,
// one at a time, and prints those that no test misses. Run it from the top folder:
//
//	go run ./bench/mutate -n 30 -seed 1 ./internal/summary ./rules
//
// No file is edited. The tests are built once, with an overlay in which an
// environment variable chooses the condition, and run with -short.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
)

func main() {
	count := flag.Int("n", 30, "how many conditions to draw, or 0 for all")
	seed := flag.Uint64("seed", 1, "the seed of the draw")
	match := flag.String("match", "", "draw only conditions whose `file:line:column: text` matches this regular expression")
	tests := flag.String("tests", "./internal/specimen,./internal/analysis", "the `packages` whose tests run, beside those that are mutated")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/mutate [flags] PACKAGE...")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() == 0 || *count < 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Args(), strings.Split(*tests, ","), *match, *count, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(mutated, tested []string, match string, count int, seed uint64) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	wanted, err := regexp.Compile(match)
	if err != nil {
		return err
	}
	packages, err := list(ctx, mutated)
	if err != nil {
		return err
	}
	var all []condition
	for _, p := range packages {
		for path, source := range p.sources {
			found, err := conditions(path, source)
			if err != nil {
				return err
			}
			all = append(all, slices.DeleteFunc(found, func(c condition) bool { return !wanted.MatchString(c.String()) })...)
		}
	}
	if len(all) == 0 {
		return errors.New("there is no such condition")
	}
	drawn := draw(all, count, seed)

	scratch, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	suites, err := build(ctx, scratch, packages, drawn, slices.Concat(tested, mutated))
	if err != nil {
		return err
	}
	noticed := 0
	for i, c := range drawn {
		failed := slices.ContainsFunc(suites, func(s suite) bool { return s.notices(ctx, i) })
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case failed:
			noticed++
		default:
			fmt.Println(c)
		}
	}
	fmt.Printf("the tests notice %d of %d conditions, drawn from %d\n", noticed, len(drawn), len(all))
	return nil
}

// draw returns count conditions at random, or all of them, in source order.
func draw(all []condition, count int, seed uint64) []condition {
	byFile := func(a, b condition) int {
		return cmp.Or(strings.Compare(a.at.Filename, b.at.Filename), a.at.Offset-b.at.Offset)
	}
	all = slices.SortedStableFunc(slices.Values(all), byFile)
	if count == 0 || count >= len(all) {
		return all
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return slices.SortedStableFunc(slices.Values(all[:count]), byFile)
}
