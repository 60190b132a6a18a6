package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
)

// registration is where Clove's driver is made known to the OpenCL loader.
//
// Loaders read one folder of .icd files: the system's, or the one that OCL_ICD_VENDORS names. So a
// user's own folder also gets links to the system's drivers, and their session gets the variable.
type registration struct {
	vendors string // the system's folder
	user    bool
	library string
}

func icdCommand() *cobra.Command {
	var r registration
	cmd := &cobra.Command{
		Use:   "icd",
		Short: "Register Clove's driver with the OpenCL loader, for programs in any language",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if runtime.GOOS != "linux" {
				return errors.New("the driver is for Linux only")
			}
			return nil
		},
	}
	cmd.PersistentFlags().BoolVar(&r.user, "user", false, "for this user only, with no need for root")
	cmd.PersistentFlags().StringVar(&r.vendors, "vendors", "/etc/OpenCL/vendors", "the system's `folder` of .icd files")
	install := &cobra.Command{Use: "install", Short: "Register the driver", Args: cobra.NoArgs, RunE: r.withHint(r.install)}
	install.Flags().StringVar(&r.library, "library", "", "the `path` of libclove.so (default: beside this command, or in ../lib/clove)")
	cmd.AddCommand(install, &cobra.Command{Use: "uninstall", Short: "Undo install", Args: cobra.NoArgs, RunE: r.withHint(r.uninstall)})
	return cmd
}

func (r *registration) withHint(action func(*cobra.Command) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		err := action(cmd)
		if errors.Is(err, fs.ErrPermission) && !r.user {
			return fmt.Errorf("%w; run this as root, or add --user", err)
		}
		return err
	}
}

// files returns the .icd file and, for one user, the file that sets their session's variable.
func (r *registration) files() ([]string, error) {
	if !r.user {
		return []string{filepath.Join(r.vendors, "clove.icd")}, nil
	}
	config, err := os.UserConfigDir()
	return []string{filepath.Join(config, "OpenCL", "vendors", "clove.icd"), filepath.Join(config, "environment.d", "clove.conf")}, err
}

func (r *registration) install(cmd *cobra.Command) error {
	library, err := r.findLibrary()
	if err != nil {
		return err
	}
	paths, err := r.files()
	if err != nil {
		return err
	}
	folder := filepath.Dir(paths[0])
	// Khronos' loader needs the final slash.
	setting := `OCL_ICD_VENDORS="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(folder) + `/"`
	for i, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := writeFiles(cmd.Context(), outputFile{path, [][]byte{[]byte([]string{library, setting}[i] + "\n")}}); err != nil {
			return err
		}
		if err := os.Chmod(path, 0o644); err != nil { // whatever root's umask is
			return err
		}
		fmt.Println("wrote", path)
	}
	if !r.user {
		return nil
	}
	fmt.Printf("New desktop sessions will find the driver. For a shell, add this to its profile:\nexport %s\n", setting)
	return r.linkSystemDrivers(folder)
}

func (r *registration) linkSystemDrivers(folder string) error {
	system, err := filepath.Abs(r.vendors)
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(system) // there may be none
	for _, entry := range entries {
		err := os.Symlink(filepath.Join(system, entry.Name()), filepath.Join(folder, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (r *registration) findLibrary() (string, error) {
	candidates := []string{r.library}
	if r.library == "" {
		self, err := os.Executable()
		if err != nil {
			return "", err
		}
		candidates = []string{filepath.Join(self, "../libclove.so"), filepath.Join(self, "../../lib/clove/libclove.so")}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("there is no %s; build the driver with make, and name it with --library", strings.Join(candidates, " or "))
}

// uninstall leaves a user's links to other drivers, which shells that have the variable still need.
func (r *registration) uninstall(*cobra.Command) error {
	paths, err := r.files()
	if err != nil {
		return err
	}
	for _, path := range paths {
		switch err := os.Remove(path); {
		case errors.Is(err, fs.ErrNotExist):
			fmt.Println("there is no", path)
		case err != nil:
			return err
		default:
			fmt.Println("removed", path)
		}
	}
	return nil
}
