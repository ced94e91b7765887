function timing = unavailable(device)
timing = struct('status', 'unavailable', 'reason', device.reason);
if isempty(device.reason)
    timing.reason = 'the CPU was chosen with gbdevice';
end
end
