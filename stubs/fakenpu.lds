{
  global: fakenpu_*;
  local: *;
};
