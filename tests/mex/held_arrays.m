function count = held_arrays()
device = gbdevice();
count = device.arrays;
end
