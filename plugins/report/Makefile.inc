plugin_LTLIBRARIES += plugins/report.la
plugins_report_la_SOURCES = %D%/lib/chart.c %D%/lib/chart.h %D%/lib/heat_map.c %D%/lib/heat_map.h \
	%D%/lib/ledger.c %D%/lib/ledger.h %D%/lib/svg.c %D%/lib/svg.h \
	%D%/report/comparisons.c %D%/report/counts.c %D%/report/degrees.c %D%/report/figures.h \
	%D%/report/models.c %D%/report/networks.c %D%/report/page.c %D%/report/page.h \
	%D%/report/pgen.c %D%/report/pipeline.c %D%/report/report.c %D%/report/rows.c %D%/report/rows.h
plugins_report_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_report_la_LIBADD = $(STATISTICS_LIBS) $(PLUGIN_LIBS)
