package input_test

import "testing"

// TestMakes has a made-up file in the shape of each logger's or agency's.
func TestMakes(t *testing.T) {
	check(t, []example{
		{name: "Campbell", says: says("not sensors: RECORD, WS_TMx"), text: `"TOA5","CR1000","CR1000","771","CR1000.Std.32","CPU:met.CR1","555","Hourly"
"TIMESTAMP","RECORD","AirTC_Avg","WS_TMx","T(1)"
"TS","RN","Deg C","","arb"
"","","Avg","TMx","Smp"
"2024-03-14 23:00:00",1,4.5,"2024-03-14 22:41:10","NAN"
"2024-03-14 24:00:00",2,-7999,"2024-03-14 23:02:00",3
`, want: `CR1000_771.Hourly/AirTC_Avg [Deg C]: 2024-03-14T23:00=4.5
			CR1000_771.Hourly/T(1) [arb]: 2024-03-15T00:00=3`},
		{name: "Campbell arrays", text: "101,2004,60,2300,4.5\n101,2004,60,2400,4.25\n101,2004,61,100,4\n",
			want: "column 1: 2004-02-29T23:00=101 2004-03-01T00:00=101 01:00=101\ncolumn 5: 2004-02-29T23:00=4.5 2004-03-01T00:00=4.25 01:00=4"},
		{name: "HOBO with date and time apart", text: "Plot Title: Creek\n#\tDate\tTime, GMT-05:00\tTemp, °F (LGR S/N: 42)\tIntensity, Lux\tStopped\n" +
			"1\t07/21/15\t11:00:00 PM\t70.250\t1,205.6\t\n2\t07/21/15\t11:12:09 PM\t\t\tLogged\n",
			want: "42/Temp, °F (LGR S/N: 42) [°F]: 2015-07-22T04:00=70.25\n42/Intensity, Lux [Lux]: 2015-07-22T04:00=1205.6", says: says("station Creek.")},
		{name: "HOBO in French", text: "\"Titre de tracé : 9\"\n\"#\";\"Date Heure, GMT+02:00\";\"Temp., °C\"\n1;21/07/15 14h30min00s;21,664\n",
			want: "Temp., °C [°C]: 2015-07-21T12:30=21.664"},
		{name: "HOBOconnect", text: "#,Date-Time (PST/PDT),Ch: 1 - Temperature   (°C),End of File\n1,01/20/2023 10:00:00,5.5,\n2,07/20/2023 10:00:00,9.5,Logged\n",
			want: "Ch: 1 - Temperature   (°C) [°C]: 2023-01-20T18:00=5.5 2023-07-20T17:00=9.5"},
		{name: "zone in words", text: "#,Date-Time (Central European Standard Time),v\n1,2023-01-20 10:00:00,5.5\n", want: "v: 2023-01-20T09:00=5.5"},
		{name: "zone in words that are not known", text: "#,Date-Time (Vanuatu Standard Time),v\n1,2023-01-20 10:00:00,5.5\n", says: says("--timezone")},
		{name: "notes in the margin", want: "v: 2024-03-14T10:00=1 11:00=2 12:00=3 13:00=4 14:00=5 15:00=6 16:00=7 17:00=8",
			text: "time,v\n2024-03-14 10:00,1,moved\n2024-03-14 11:00,2,,mean,4.5\n2024-03-14 12:00,3\n2024-03-14 13:00,4\n2024-03-14 14:00,5\n" +
				"2024-03-14 15:00,6\n2024-03-14 16:00,7\n2024-03-14 17:00,8\n"},
		{name: "serial number on the first row only", want: "0042/Celsius(°C) [°C]: 2024-03-14T10:00=1.5 11:00=2 12:00=3 13:00=4 14:00=5",
			text: "Fridge,Time,Celsius(°C),Serial Number\n1,2024-03-14 10:00,1.5,0042\n2,2024-03-14 11:00,2\n3,2024-03-14 12:00,3\n4,2024-03-14 13:00,4\n5,2024-03-14 14:00,5\n"},
		{name: "a date among the settings", want: "TA [K]: 2020-01-01T00:00=270 01:00=271",
			text: "SMET 1.1 ASCII\n[HEADER]\nstation_name = Upper Pass\ncreation = 2021-05-05T10:00\nfields = timestamp TA\n[DATA]\n2020-01-01T00:00 270\n2020-01-01T01:00 271\n"},
		{name: "a legend that speaks of dates", want: "260/T: 2020-01-01T01:00=8",
			text: "# YYYYMMDD : date (YYYY=year,MM=month,DD=day)\n# HH : time (hour, UT, ending)\n# STN,YYYYMMDD,HH,    T\n  260,20200101,    1,    8\n"},
		{name: "USGS daily, two sites", refused: 1, says: says("station MILL CREEK AT ELM.", "7_00060_00003 is Discharge", `"Ice"`), text: `# Sites
#    USGS 01000001 MILL CREEK AT ELM
#    TS   parameter     statistic     Description
#    7       00060     00003     Discharge, cubic feet per second (Mean)
#
agency_cd	site_no	datetime	7_00060_00003	7_00060_00003_cd
5s	15s	20d	14n	10s
USGS	01000001	2020-01-01	12	A
USGS	01000001	2020-01-02	Ice	A
#
# Data provided for site 01000002
agency_cd	site_no	datetime	9_00065_00003	9_00065_00003_cd
5s	15s	20d	14n	10s
USGS	01000002	2020-01-01	1.5	A:e
`, want: "01000001/7_00060_00003 [cubic feet per second]: 2020-01-01T00:00=12\n01000002/9_00065_00003: 2020-01-01T00:00=1.5"},
		{name: "zone column", text: "site_no\tdatetime\ttz_cd\tq\n5s\t20d\t6s\t14n\n07\t2020-11-01 01:30\tCDT\t1\n07\t2020-11-01 01:30\tCST\t2\n",
			want: "07/q: 2020-11-01T06:30=1 07:30=2"},
		{name: "NDBC", text: "#YY  MM DD hh mm WDIR  WVHT\n#yr  mo dy hr mn degT     m\n2020 01 02 03 40  999  1.50\n2020 01 02 03 50   99    MM\n",
			want: "WDIR [degT]: 2020-01-02T03:50=99\nWVHT [m]: 2020-01-02T03:40=1.5"},
		{name: "NDBC of old", text: "YY MM DD hh WD   BAR\n97 01 02 03 270 9999.0\n97 01 02 04 280  999.0\n97 01 02 05 290 1000.5\n",
			want: "WD: 1997-01-02T03:00=270 04:00=280 05:00=290\nBAR: 1997-01-02T04:00=999 05:00=1000.5"},
		{name: "SMET", says: says("station Upper Pass 46.5 9.75 2100."), text: `SMET 1.1 ASCII
[HEADER]
station_id = UP1
station_name = Upper Pass
latitude = 46.5
longitude = 9.75
altitude = 2100
nodata = -999
tz = -3.5
units_offset = 0 273.15 0
fields = timestamp TA HS
units_multiplier = 1 1 0.01
[DATA]
2020-01-01T00:00 -2.5 35
2020-01-01T01:00 -999 36
`, want: "UP1/TA [K]: 2020-01-01T03:30=270.65\nUP1/HS [m]: 2020-01-01T03:30=0.35 04:30=0.36"},
		{name: "ERDDAP", text: "station,latitude,longitude,time,wtmp\n,degrees_north,degrees_east,UTC,degree_C\n0042,10.5,220,2020-01-01T00:00:00Z,NaN\n0042,10.5,220,2020-01-01T01:00:00Z,20\n",
			want: "0042/wtmp [degree_C]: 2020-01-01T01:00=20", says: says("10.5 -140.")},
		{name: "ThingSpeak CSV", text: "created_at,entry_id,field1\n2020-06-01 10:00:00 UTC,1,3\n2020-06-01 13:00:00 CEST,2,4\n2020-06-01 17:30:00 +0530,3,5\n",
			want: "field1: 2020-06-01T10:00=3 11:00=4 12:00=5"},
		{name: "Home Assistant", text: "entity_id,state,last_changed\nlight.hall,on,2024-03-14T10:00:00.000Z\nweather.home,sunny,2024-03-14T10:00:00.000Z\n" +
			"sensor.t,unknown,2024-03-14T10:00:00.000Z\nsensor.t,20.5,2024-03-14T11:00:00.000Z\n",
			want: "light.hall: 2024-03-14T10:00=1\nsensor.t: 2024-03-14T11:00=20.5"},
		{name: "InfluxDB tables", text: `#group,false,false,true,true,false,false,true,true,true
#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string,string
#default,mean,,,,,,,,
,result,table,_start,_stop,_time,_value,_field,_measurement,room
,,0,2024-03-01T00:00:00Z,2024-04-01T00:00:00Z,2024-03-14T10:00:00Z,1.5,temp,air,hall

#group,false,false,false,false,true,true
#datatype,string,long,dateTime:RFC3339,long,string,string
#default,mean,,,,,
,result,table,_time,_value,_field,_measurement
,,1,2024-03-14T10:00:00Z,7,count,door
`, want: "air,room=hall/temp: 2024-03-14T10:00=1.5\ndoor/count: 2024-03-14T10:00=7"},
		{name: "InfluxDB 1 export", text: "name,time,host,load\ncpu,1710410400000000000,a,0.5\ncpu,1710410400000000000,b,0.25\ncpu,1710414000000000000,a,1\ncpu,1710414000000000000,b,2\n",
			want: "cpu/a load: 2024-03-14T10:00=0.5 11:00=1\ncpu/b load: 2024-03-14T10:00=0.25 11:00=2"},
		{name: "DWD hourly", text: "STATIONS_ID;MESS_DATUM;QN_9;TT_TU;eor\n   44;2007040123;    5;  6.5;eor\n   44;2007040200;    5;-999;eor\n", want: "44/TT_TU: 2007-04-01T23:00=6.5"},
		{name: "DWD solar", text: "STATIONS_ID;MESS_DATUM;FG;MESS_DATUM_WOZ;eor\n 183;2020010100:09; 1.0;2020010101:00;eor\n 183;2020010101:09; 2.0;2020010102:00;eor\n",
			want: "183/FG: 2020-01-01T00:09=1 01:09=2"},
		{name: "KNMI daily", says: says("TG is Mean temperature"), text: "# STN   LON(east)  LAT(north)  NAME\n# 260   5.180      52.100      De Bilt\n# TG        : Mean temperature (in 0.1 degrees Celsius)\n" +
			"# STN,YYYYMMDD,   TG,   DD\n  260,20200101,    8,   10\n  270,20200101,   11,   20\n",
			want: "260/TG [0.1 degrees Celsius]: 2020-01-01T00:00=8\n260/DD: 2020-01-01T00:00=10\n270/TG [0.1 degrees Celsius]: 2020-01-01T00:00=11\n270/DD: 2020-01-01T00:00=20"},
		{name: "INMET", text: "ESTACAO:;LAGOA\nCODIGO (WMO):;A001\nLATITUDE:;-15,5\nDATA DE FUNDACAO:;07/05/00\nDATA (YYYY-MM-DD);HORA (UTC);CHUVA (mm);\n2010-01-01;00:00;,2;\n2010-01-01;01:00;-9999;\n",
			want: "A001/CHUVA (mm) [mm]: 2010-01-01T00:00=0.2", says: says("station LAGOA -15.5.")},
		{name: "a remark on a unit", text: "time;VENTO (gr) (° (gr))\n2021-01-21 10:00;80\n", want: "VENTO (gr) (° (gr)) [°]: 2021-01-21T10:00=80"},
		{name: "ThingSpeak's status", text: "created_at,entry_id,field1,status\n2020-06-01 10:00:00 UTC,1,3,404\n", want: "field1: 2020-06-01T10:00=3"},
		{name: "INMET portal", text: "\"Data\";\"Hora (UTC)\";\"Umi. (%)\"\n\"21/01/2021\";\"0000\";\"80,0\"\n\"21/01/2021\";\"0100\";\"81,0\"\n", want: "Umi. (%) [%]: 2021-01-21T00:00=80 01:00=81"},
		{name: "flux tower", text: "# Site: XX-Abc,,,\nTIMESTAMP_START,TIMESTAMP_END,H,H_QC\n202001010000,202001010030,5,0\n202001010030,202001010100,6,1\n", want: "XX-Abc/H: 2020-01-01T00:00=5 00:30=6"},
		{name: "Davis with tabs", text: "\t\tTemp\tHi\tWind\tIn \nDate\tTime\tOut\tTemp\tDir\tTemp\n3/14/24\t12:30 a\t1.5\t2\t---\t20\n3/14/24\t1:00 p\t2.5\t3\tSW\t21\n",
			want: "Temp Out: 2024-03-14T00:30=1.5 13:00=2.5\nHi Temp: 2024-03-14T00:30=2 13:00=3\nWind Dir [degree]: 2024-03-14T13:00=225\nIn Temp: 2024-03-14T00:30=20 13:00=21"},
		{name: "Davis aligned", text: "                  Temp     Hi     In\n  Date    Time     Out   Temp   Temp\n------------------------------------\n14/03/24 12:30 a   1.5    2.0   20.0\n",
			want: "Temp Out: 2024-03-14T00:30=1.5\nHi Temp: 2024-03-14T00:30=2\nIn Temp: 2024-03-14T00:30=20"},
		{name: "Environment Canada", text: `"Longitude (x)","Latitude (y)","Station Name","Climate ID","Date/Time (LST)","Year","Month","Day","Time (LST)","Temp (°C)","Temp Flag"
"-75.7","45.4","ELM","610","2020-01-01 00:00","2020","01","01","00:00","-1.5",""
"-75.7","45.4","ELM","610","2020-01-01 01:00","2020","01","01","01:00","","M"
`, want: "610/Temp (°C) [°C]: 2020-01-01T00:00=-1.5", says: says("station ELM 45.4 -75.7.")},
		{name: "Open-Meteo", text: "latitude,longitude,elevation,utc_offset_seconds,timezone\n52.5,13.5,38.0,3600,Europe/Berlin\n\ntime,rain (mm)\n2024-01-01T00:00,0.5\n",
			want: "rain (mm) [mm]: 2023-12-31T23:00=0.5", says: says("52.5 13.5 38.")},
		{name: "solar database", text: "Source,Location ID,Latitude,Longitude,Time Zone,Elevation\nNSRDB,9,39.5,-105.25,-7,1800\nYear,Month,Day,Hour,Minute,GHI\n2020,1,1,12,30,410\n2020,1,1,13,0,400\n",
			want: "GHI: 2020-01-01T19:30=410 20:00=400"},
		{name: "NASA POWER", text: "-BEGIN HEADER-\nDates (month/day/year): 01/01/2020 through 01/02/2020\nT2M     Temperature at 2 Meters (C)\n-END HEADER-\nYEAR,MO,DY,HR,T2M\n2020,1,1,0,3.5\n2020,1,1,1,3.25\n",
			want: "T2M [C]: 2020-01-01T00:00=3.5 01:00=3.25"},
		{name: "SMHI", text: "Stationsnamn;Stationsnummer;Mäthöjd (meter)\nÖn;123;2.0\n\nTidsperiod (fr.o.m);Tidsperiod (t.o.m);Höjd (meter)\n1990-01-01 00:00:00;2020-01-01 00:00:00;5.0\n\n" +
			"Datum;Tid (UTC);Lufttemperatur;Kvalitet;;Tidsutsnitt:\n2020-01-01;06:00:00;1.5;G;;Anm\n2020-01-01;12:00:00;2.5;G\n",
			want: "123/Lufttemperatur: 2020-01-01T06:00=1.5 12:00=2.5"},
		{name: "Solinst", text: "Serial_number:\n2001\nLocation:\nWell 3\nLEVEL\nUNIT: m\nDate,Time,ms,LEVEL\n2020/01/21,01:00:00 pm,0,9.5\n2020/01/21,01:00:00 pm,500,9.25\n",
			want: "Well 3.2001/LEVEL [m]: 2020-01-21T13:00=9.5 13:00:00.5=9.25"},
		{name: "Netatmo", text: "Name;Long;Lat;ModuleName\nHome;8.5;47.25;Outdoor\nTimestamp;\"Timezone : Europe/Zurich\";Temperature\n1710410400;\"2024/03/14 11:00:00\";7.5\n1710414000;\"2024/03/14 12:00:00\";8\n",
			want: "Temperature: 2024-03-14T10:00=7.5 11:00=8", says: says("station Home 47.25 8.5.")},
		{name: "METER", text: "z6-001,Port 1,Port 2\n# Records: 1,TEROS 12,TEROS 12\nTimestamps, °C Soil Temperature, °C Soil Temperature\n03/14/2024 10:00 AM,5,6\n",
			want: "Port 1 °C Soil Temperature [°C]: 2024-03-14T10:00=5\nPort 2 °C Soil Temperature [°C]: 2024-03-14T10:00=6"},
		{name: "TOMST", text: "0;2020.10.06 09:00;4;11.5\n1;2020.10.06 09:15;4;11.25\n2;2020.10.06 09:30;4;11\n",
			want: "column 3: 2020-10-06T09:00=4 09:15=4 09:30=4\ncolumn 4: 2020-10-06T09:00=11.5 09:15=11.25 09:30=11"},
		{name: "iButton", text: "1-Wire/iButton Part Number: DS1922L\nMission Start:  Thu Mar 14 10:00:01 CET 2024\n\nDate/Time,Unit,Value\n14/03/24 10:00:01,C,20.5\n",
			want: "Value [C]: 2024-03-14T10:00:01=20.5"},
		{name: "airport reports", text: "station,valid,tmpf,p01i\nDSM,2020-01-01 00:54,30.00,M\nDSM,2020-01-01 01:54,M,0.01\n", want: "DSM/tmpf: 2020-01-01T00:54=30\nDSM/p01i: 2020-01-01T01:54=0.01"},
		{name: "hour without a header", text: "2020-01-01,0,5.5\n2020-01-01,1,5.25\n2020-01-01,2,5\n", want: "column 3: 2020-01-01T00:00=5.5 01:00=5.25 02:00=5"},
		{name: "dots in the time", text: "Date;Time;CO;;\n20/03/2004;18.00.00;2,6;;\n20/03/2004;19.00.00;-200;;\n", want: "CO: 2004-03-20T18:00=2.6"},
	})
}
