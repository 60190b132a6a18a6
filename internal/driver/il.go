package driver

// ILContext is a Context that can be asked for programs from SPIR-V.
type ILContext interface {
	// CreateProgramWithIL makes an ILProgram, which diagnostics call name where the driver can.
	CreateProgramWithIL(name string, module []byte) (Program, error)
}

// ILProgram is a Program that may have specialisation constants.
type ILProgram interface {
	// SetConstant gives one its bytes, for the builds that follow. A bool has one byte.
	SetConstant(id uint32, value []byte) error
}
