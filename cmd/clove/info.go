package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/clove-cl/clove/cl"
	"github.com/spf13/cobra"
)

func infoCommand() *cobra.Command {
	var selector string
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:   "info",
		Short: "Describe every platform and device, and say which drivers failed to load",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := survey(selector)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), m.plain())
			}
			return m.print(cmd.OutOrStdout(), all)
		},
	}
	addDeviceFlag(cmd, &selector, "all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print everything as JSON")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "print every property")
	return cmd
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// machine is what info reports.
type machine struct {
	platforms []*cl.Platform
	only      *cl.Device // or nil for all
	preferred *cl.Device // by cl.Open, or nil if CLOVE_DEVICE matches none
	failures  []string
}

func survey(selector string) (m machine, err error) {
	m.failures = []string{}
	if m.platforms, err = cl.Platforms(); err != nil {
		m.failures = strings.Split(err.Error(), "\n")
	}
	m.preferred, _ = cl.FindDevice("")
	if selector == "" {
		return m, nil
	}
	if m.only, err = cl.FindDevice(selector); err == nil {
		m.platforms = []*cl.Platform{m.only.Platform()}
	}
	return m, err
}

func (m machine) devices(p *cl.Platform) []*cl.Device {
	if m.only != nil {
		return []*cl.Device{m.only}
	}
	return p.Devices()
}

func (m machine) plain() any {
	platforms := []any{}
	for _, p := range m.platforms {
		devices := []any{}
		for _, d := range m.devices(p) {
			device := plainFields(d.Info())
			device["Index"], device["Default"] = slices.Index(cl.Devices(), d), d == m.preferred
			devices = append(devices, device)
		}
		platform := plainFields(p.Info())
		platform["Devices"] = devices
		platforms = append(platforms, platform)
	}
	return map[string]any{"Platforms": platforms, "Failures": m.failures}
}

// plainFields returns a struct's fields, with names in place of enums.
func plainFields(info any) map[string]any {
	fields := map[string]any{}
	for field, v := range reflect.ValueOf(info).Fields() {
		value := v.Interface()
		if named, ok := value.(fmt.Stringer); ok && (v.Kind() != reflect.Pointer || !v.IsNil()) {
			value = named.String()
		} else if v.Kind() == reflect.Slice && v.IsNil() {
			value = []any{}
		}
		fields[field.Name] = value
	}
	return fields
}

func (m machine) print(w io.Writer, all bool) error {
	var text strings.Builder
	for _, p := range m.platforms {
		info := p.Info()
		fmt.Fprintf(&text, "%s (%s)\n", info.Name, info.Version)
		if len(m.devices(p)) == 0 {
			text.WriteString("  no devices\n")
		}
		for _, d := range m.devices(p) {
			mark := ""
			if d == m.preferred {
				mark = " (default)"
			}
			fmt.Fprintf(&text, "  %d: %s%s\n", slices.Index(cl.Devices(), d), d, mark)
			rows := summary(d.Info())
			if all {
				rows = everything(d.Info())
			}
			for _, row := range rows {
				if row[1] != "" {
					fmt.Fprintf(&text, "     %s\t%s\n", row[0], row[1])
				}
			}
		}
		text.WriteString("\n")
	}
	for _, failure := range m.failures {
		fmt.Fprintf(&text, "Not loaded: %s\n", failure)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, printable(strings.TrimRight(text.String(), "\n"))+"\n"); err != nil {
		return err
	}
	return table.Flush()
}

func summary(d cl.DeviceInfo) [][2]string {
	var features []string
	for name, has := range map[string]bool{
		"double": d.Double != 0, "half": slices.Contains(d.Extensions, "cl_khr_fp16"), "images": d.Images,
		"SVM": d.SVM != 0, "sub-groups": d.MaxSubGroups > 0, "out-of-order queues": d.QueueProperties&cl.OutOfOrder != 0,
	} {
		if has {
			features = append(features, name)
		}
	}
	slices.Sort(features)
	pci, shared := "", ""
	if d.PCI != nil {
		pci = d.PCI.String()
	}
	if d.UnifiedMemory {
		shared = " shared with the host"
	}
	return [][2]string{
		{"kind", fmt.Sprintf("%v, %d compute units at %d MHz, groups of up to %d", d.Type&^cl.DefaultDevice, d.ComputeUnits, d.ClockMHz, d.MaxWorkGroupSize)},
		{"memory", fmt.Sprintf("%s%s, %s in one buffer, %s local", byteSize(d.GlobalMemorySize), shared, byteSize(d.MaxBufferSize), byteSize(d.LocalMemorySize))},
		{"driver", d.DriverVersion + ", " + d.LanguageVersion},
		{"features", strings.Join(features, ", ")},
		{"PCI", pci},
		{"UUID", d.UUID},
	}
}

func everything(d cl.DeviceInfo) (rows [][2]string) {
	fields := plainFields(d)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if text := strings.Trim(fmt.Sprintf("%+v", fields[name]), "[]{}"); text != "<nil>" {
			rows = append(rows, [2]string{name, text})
		}
	}
	return rows
}

func byteSize(bytes int64) string {
	size, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + units[0]
}
