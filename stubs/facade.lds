/* The API has default visibility. So have the standard library's templates and the linker's markers. */
{
  local: _ZNSt*; _ZNKSt*; _ZSt*; _ZN9__gnu_cxx*; _ZN7fakenpu*; _edata; _end; __bss_start;
};
