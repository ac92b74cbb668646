//! Keeping GDAL to reading local files: a file may name a server, or hold SQL that writes.

use gdal::DriverManager;

/// The drivers that are kept. All others are switched off, among them those of a GDAL that is newer than this list:
/// some talk to servers, fetch schemas, start programs, or run the SQL or the commands that a file holds.
const ALLOWED_DRIVERS: &str = "AAIGrid,ACE2,AIG,Arrow,AVCBin,AVCE00,BAG,BIGGIF,BMP,BT,BYN,CAD,COG,CSV,DGN,DTED,DWG,DXF,ECW,EHdr,\
    ENVI,ERS,ESRI Shapefile,ESRIJSON,FileGDB,FlatGeobuf,GeoJSON,GeoJSONSeq,GeoRSS,GIF,GML,GPKG,GPX,GRASSASCIIGrid,GRIB,\
    GS7BG,GSAG,GSBG,GTiff,GTX,GXF,HDF4,HDF4Image,HDF5,HDF5Image,HF2,HFA,Idrisi,ILWIS,Interlis 1,Interlis 2,ISG,ISIS3,JDEM,\
    JML,JP2ECW,JP2OpenJPEG,JPEG,JPEGXL,JSONFG,KML,Leveller,MapInfo File,MBTiles,MEM,Memory,MrSID,netCDF,NITF,NWT_GRD,ODS,\
    OGR_GMT,OpenFileGDB,Parquet,PCIDSK,PCRaster,PDS,PDS4,PNG,PNM,RMF,RRASTER,RST,S102,S57,SAGA,SDTS,SIGDEM,SOSI,SQLite,\
    SRTMHGT,SXF,Terragen,TopoJSON,USGSDEM,VRT,WEBP,XLS,XLSX,ZMap";

const OPTIONS: [(&str, &str); 9] = [
    ("CPL_VSIL_CURL_ALLOWED_FILENAME", "none"),
    // curl gives up on a proxy of an unknown scheme before it opens a socket.
    ("GDAL_HTTP_PROXY", "offline://none"),
    ("GDAL_HTTPS_PROXY", "offline://none"),
    ("AWS_NO_SIGN_REQUEST", "YES"),
    ("AZURE_NO_SIGN_REQUEST", "YES"),
    ("GS_NO_SIGN_REQUEST", "YES"),
    ("GML_DOWNLOAD_WFS_SCHEMA", "NO"),
    ("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"),
    ("GDAL_VRT_ENABLE_PYTHON", "NO"),
];

pub(crate) fn configure() {
    for (key, value) in OPTIONS {
        gdal::config::set_config_option(key, value).expect("the option holds no NUL");
    }
    let is_allowed =
        |name: &str| ALLOWED_DRIVERS.split(',').any(|allowed| allowed.eq_ignore_ascii_case(name));
    let others: Vec<_> = DriverManager::all().filter(|driver| !is_allowed(&driver.short_name())).collect();
    others.iter().for_each(DriverManager::deregister_driver);
}

/// Whether GDAL would take a name for that of something on a server.
pub(crate) fn is_remote(name: &str) -> bool {
    const LOCAL: [&str; 3] = ["zip/", "gzip/", "tar/"];
    name.contains("://")
        || name.split("/vsi").skip(1).any(|rest| !LOCAL.iter().any(|local| rest.starts_with(local)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Those of GDAL 3.12 that reach a server, start a program, or open whatever datasets a file lists.
    const REACHING: &str = "ADBC AIVector AmigoCloud Carto CSW DAAS EEDA EEDAI Elasticsearch GDALG GeoRaster GMLAS GPSBabel GTI \
        HANA HTTP KMLSUPEROVERLAY LIBKML MongoDBv3 MRF MSSQLSpatial MySQL NAS NGW OAPIF OCI ODBC OGCAPI OGR_OGDI OGR_VRT PGeo \
        PLMOSAIC PLSCENES PostGISRaster PostgreSQL STACIT STACTA TileDB WCS WFS WMS WMTS Zarr";

    #[test]
    fn only_drivers_that_read_local_data_are_left() {
        crate::gis::init();
        let left: Vec<String> = DriverManager::all().map(|driver| driver.short_name()).collect();
        assert!(["GTiff", "GPKG", "ESRI Shapefile"].iter().all(|name| left.iter().any(|own| own == name)));
        for name in REACHING.split_whitespace() {
            assert!(
                !left.iter().any(|own| own == name) && !ALLOWED_DRIVERS.split(',').any(|own| own == name),
                "{name}"
            );
        }
    }
}
