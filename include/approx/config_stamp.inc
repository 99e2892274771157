/* Included where a file is only preprocessed under -fapprox-config. A compiler cache then takes the
   configuration for a header, and sees its content in the output. */
#ident __APPROX_CONFIG_DIGEST
#line 1 __APPROX_CONFIG_PATH
