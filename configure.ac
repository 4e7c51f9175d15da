AC_PREREQ([2.69])
AC_INIT([vdjflow], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: ${CFLAGS="-O3 -g"}
AC_PROG_CC
AM_PROG_AR
LT_INIT([dlopen disable-static])
AC_CANONICAL_HOST
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
PKG_PROG_PKG_CONFIG

dnl VF_REQUIRE(VARIABLE, MODULE, DEBIAN PACKAGE, CONDA PACKAGE)
AC_DEFUN([VF_REQUIRE], [PKG_CHECK_MODULES([$1], [$2], [],
  [missing="$missing
  $2: install $3 (Debian, Ubuntu) or $4 (conda-forge)"])])
missing=
VF_REQUIRE([GLIB], [glib-2.0 >= 2.72], [libglib2.0-dev], [glib])
VF_REQUIRE([LIBCONFIG], [libconfig >= 1.5], [libconfig-dev], [libconfig])
VF_REQUIRE([ZLIB], [zlib], [zlib1g-dev], [zlib])
VF_REQUIRE([XXHASH], [libxxhash >= 0.8], [libxxhash-dev], [xxhash])
VF_REQUIRE([GSL], [gsl], [libgsl-dev], [gsl])
VF_REQUIRE([IGRAPH], [igraph >= 0.10], [libigraph-dev], [igraph])
AC_CHECK_LIB([csv], [csv_parse], [AC_SUBST([CSV_LIBS], [-lcsv])],
  [missing="$missing
  libcsv: install libcsv-dev (Debian, Ubuntu)"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries are missing:$missing])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([log], [m])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $have_cmocka = yes])

AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi], [run under mpirun or srun @<:@default: if found@:>@])],
  [], [with_mpi=check])
have_mpi=no
AS_IF([test "$with_mpi" != no], [
  for module in mpi-c ompi-c mpich; do
    PKG_CHECK_MODULES([MPI], [$module], [have_mpi=yes; break], [:])
  done
  AS_IF([test $have_mpi = yes], [AC_DEFINE([HAVE_MPI], [1], [Define to build with MPI.])],
        [test "$with_mpi" = yes],
        [AC_MSG_ERROR([MPI is missing: install libopenmpi-dev, or set MPI_CFLAGS and MPI_LIBS])])])
AC_SUBST([HAVE_MPI], [$have_mpi])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
-Wvla -Wundef -Wpointer-arith -Wwrite-strings -Wno-missing-field-initializers -Wno-psabi"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

dnl Sanitizer runtimes leave symbols of their own for the program to define.
AS_CASE([$CFLAGS], [*-fsanitize*], [], [AC_SUBST([DEFINED_LDFLAGS], ["-Wl,-z,defs"])])

AC_CONFIG_FILES([Makefile vdjflow.pc])
AC_OUTPUT
AC_MSG_NOTICE([MPI: $have_mpi; unit tests: $have_cmocka])
