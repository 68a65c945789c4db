package ontology

import (
	"fmt"
	"strings"
	"sync"
)

// UnitInfo describes a unit of measure.
type UnitInfo struct {
	// Symbol is one spelling for all spellings of the unit, in the style of CF: "degC", "m s-1", "ug m-3".
	Symbol string
	// IRI is the QUDT unit. It is empty for a unit that converts but has no entry here, such as "0.1 m s-1".
	IRI       string
	Dimension Dimension
	// A value v is v*Scale + Offset in SI base units, with angles in radians.
	Scale, Offset float64
}

// Dimension holds the powers of the base quantities. Units convert when their dimensions are equal.
// Angles, turbidity and each kind of decibel count as base quantities, so that none passes for a plain ratio.
type Dimension [baseQuantities]int8

// LookupUnit understands a unit as people and loggers spell it: "°C", "W/m^2", "meter second-1", "0.1 m s-1".
// A remark after it in brackets, as in "mm (running total)", is ignored.
func LookupUnit(spelling string) (UnitInfo, bool) {
	unit, ok := parseUnit(spelling)
	if before, _, found := strings.Cut(spelling, " ("); !ok && found && strings.HasSuffix(spelling, ")") {
		unit, ok = parseUnit(before)
	}
	if name := qudtNames()[unit.Symbol]; name != "" {
		unit.IRI = Unit + name
	}
	return unit, ok
}

// Converter returns the function that turns a value in one unit into another.
func Converter(from, to string) (func(float64) float64, error) {
	var units [2]UnitInfo
	for i, spelling := range []string{from, to} {
		var ok bool
		if units[i], ok = LookupUnit(spelling); !ok {
			return nil, fmt.Errorf("unknown unit %q", spelling)
		}
	}
	a, b := units[0], units[1]
	if a.Dimension != b.Dimension {
		return nil, fmt.Errorf("cannot convert %q to %q: they measure different quantities", from, to)
	}
	scale, offset := a.Scale/b.Scale, (a.Offset-b.Offset)/b.Scale
	return func(v float64) float64 { return v*scale + offset }, nil
}

// qudtNames maps a symbol to its local name in QUDT.
var qudtNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for entry := range strings.FieldsFuncSeq(qudtTable, func(r rune) bool { return r == ',' || r == '\n' }) {
		symbol, name, _ := strings.Cut(strings.TrimSpace(entry), "=")
		names[symbol] = name
	}
	return names
})

const qudtTable = `1=UNITLESS, %=PERCENT, permille=PERMILLE, 0.001=PERMILLE, ppm=PPM, 1e-06=PPM, ppb=PPB, 1e-09=PPB, count=COUNT
PSU=PSU, NTU=NTU, pH=PH, okta=OKTA, dB=DeciB, dBm=DeciB-MilliW, dBA=DeciB_A, dBZ=DeciB_Z
K=K, degC=DEG_C, degF=DEG_F, degree=DEG, rad=RAD, sr=SR, degree s-1=DEG-PER-SEC, rad s-1=RAD-PER-SEC
m=M, km=KiloM, dm=DeciM, cm=CentiM, mm=MilliM, um=MicroM, nm=NanoM, in=IN, ft=FT, mi=MI, nmi=MI_N, m-1=PER-M, m2=M2
s=SEC, ms=MilliSEC, us=MicroSEC, min=MIN, h=HR, day=DAY, year=YR, Hz=HZ, kHz=KiloHZ, s-1=PER-SEC
m s-1=M-PER-SEC, cm s-1=CentiM-PER-SEC, mm s-1=MilliM-PER-SEC, km h-1=KiloM-PER-HR, mi h-1=MI-PER-HR, ft s-1=FT-PER-SEC, knot=KN
mm h-1=MilliM-PER-HR, mm day-1=MilliM-PER-DAY, m s-2=M-PER-SEC2, m2 s-1=M2-PER-SEC, m2 s-2=M2-PER-SEC2
Pa=PA, hPa=HectoPA, kPa=KiloPA, MPa=MegaPA, bar=BAR, dbar=DeciBAR, mbar=MilliBAR, atm=ATM, uatm=MicroATM, psi=PSI, inHg=IN_HG, mmHg=MilliM_HG
N=N, N m-2=N-PER-M2, Pa s-1=PA-PER-SEC, hPa h-1=HectoPA-PER-HR
kg=KiloGM, g=GM, mg=MilliGM, ug=MicroGM, lb=LB, kg s-1=KiloGM-PER-SEC, kg m-2=KiloGM-PER-M2, g m-2=GM-PER-M2, kg m-2 s-1=KiloGM-PER-M2-SEC
kg m-3=KiloGM-PER-M3, g m-3=GM-PER-M3, mg m-3=MilliGM-PER-M3, ug m-3=MicroGM-PER-M3, g cm-3=GM-PER-CentiM3
g L-1=GM-PER-L, mg L-1=MilliGM-PER-L, ug L-1=MicroGM-PER-L, kg kg-1=KiloGM-PER-KiloGM, g kg-1=GM-PER-KiloGM
m3=M3, L=L, mL=MilliL, gal=GAL_US, m3 m-3=M3-PER-M3, mL L-1=MilliL-PER-L
m3 s-1=M3-PER-SEC, m3 h-1=M3-PER-HR, ft3 s-1=FT3-PER-SEC, L s-1=L-PER-SEC, L min-1=L-PER-MIN, L h-1=L-PER-HR
mol=MOL, umol=MicroMOL, mol m-3=MOL-PER-M3, mmol m-3=MilliMOL-PER-M3, mmol L-1=MilliMOL-PER-L, umol L-1=MicroMOL-PER-L
mol kg-1=MOL-PER-KiloGM, umol kg-1=MicroMOL-PER-KiloGM, mol mol-1=MOL-PER-MOL, mmol mol-1=MilliMOL-PER-MOL, umol mol-1=MicroMOL-PER-MOL
mol m-2 s-1=MOL-PER-M2-SEC, mmol m-2 s-1=MilliMOL-PER-M2-SEC, umol m-2 s-1=MicroMOL-PER-M2-SEC
W=W, mW=MilliW, kW=KiloW, MW=MegaW, W m-2=W-PER-M2, kW m-2=KiloW-PER-M2, W m-2 sr-1=W-PER-M2-SR, lx=LUX, lm=LM
J=J, kJ=KiloJ, MJ=MegaJ, Wh=W-HR, kWh=KiloW-HR, MWh=MegaW-HR, J kg-1=J-PER-KiloGM
J m-2=J-PER-M2, J cm-2=J-PER-CentiM2, MJ m-2=MegaJ-PER-M2, Wh m-2=W-HR-PER-M2, kWh m-2=KiloW-HR-PER-M2, langley=LANGLEY
V=V, mV=MilliV, kV=KiloV, A=A, mA=MilliA, uA=MicroA, ohm=OHM, kohm=KiloOHM
S m-1=S-PER-M, dS m-1=DeciS-PER-M, mS m-1=MilliS-PER-M, mS cm-1=MilliS-PER-CentiM, uS cm-1=MicroS-PER-CentiM, Bq m-3=BQ-PER-M3, Bq m-2=BQ-PER-M2`
