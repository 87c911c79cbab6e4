package file

import (
	"bytes"

	"assay/table"
	"assay/table/dlis"
)

// signatures maps the first bytes of a file to its format.
var signatures = []struct{ start, format string }{
	{"PK\x03\x04", "xlsx"}, {"PAR1", "parquet"}, {"MATLAB 5.0", "mat"}, {"MATLAB 7.3", "mat 7.3"},
	{"\xd0\xcf\x11\xe0", "xls"}, {"LASF", "lidar"}, {"\x89HDF", "hdf5"}, {"CDF\x01", "hdf5"}, {"CDF\x02", "hdf5"},
	{"\x09\x00\x04\x00", "biff"}, {"\x09\x02\x06\x00", "biff"}, {"\x09\x04\x06\x00", "biff"}, {"\x09\x08\x08\x00", "biff"},
}

var extensions = map[string]string{
	".xlsx": "xlsx", ".xlsm": "xlsx", ".las": "las", ".json": "json", ".mat": "mat", ".parquet": "parquet",
	".dlis": "dlis", ".lis": "lis", ".zip": "zip", ".rar": "zip", ".7z": "zip", ".ods": "ods", ".xlsb": "ods",
}

// unsupportedFormats says how to convert each format that is recognised but not read.
var unsupportedFormats = map[string]string{
	"biff":    "this is a worksheet of Excel 4 or earlier; open it in Excel and save it as .xlsx",
	"ods":     "this is an ods or xlsb workbook; open it and save it as .xlsx",
	"mat 7.3": "this is a MAT 7.3 (HDF5) file; load it in MATLAB and save it again with save('name.mat', '-v7')",
	"lis":     "this is a LIS file; export the log as LAS or DLIS from your log software",
	"lidar":   "this is a lidar point cloud, which shares only its extension with LAS well logs; export the points as CSV",
	"hdf5":    "this is an HDF5 or NetCDF file; export the table as CSV or Parquet, for example with Python's xarray",
	"zip":     "this is a rar or 7z archive, or a zip inside another archive; unpack it and name the files inside",
}

// detectFormat picks the format of a file from its first bytes and its name. Text with
// any other extension is delimited text.
func detectFormat(head []byte, name string) (string, error) {
	format := extensions[getExtension(name)]
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.start)) && (s.format != "xlsx" || unsupportedFormats[format] == "") {
			format = s.format
		}
	}
	switch {
	case dlis.HasSignature(head):
		return "dlis", nil
	case unsupportedFormats[format] != "":
		return "", table.Errorf("%s", unsupportedFormats[format])
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return "", table.Errorf("this is a Git LFS pointer, not the data; run `git lfs pull`")
	case format == "" && getExtension(name) == ".xls" && bytes.HasPrefix(table.Trim(head), []byte("<")):
		return "", table.Errorf("this is a web page or XML with the extension .xls; open it in Excel and save it as .xlsx")
	case format == "" && bytes.HasPrefix(head, []byte("~V")):
		return "las", nil
	case format == "":
		return "csv", nil
	}
	return format, nil
}
