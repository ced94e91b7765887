function require_gpu(name)
% For a comparison that means nothing without a GPU, and too much with a weak BLAS.
assert(getfield(gbdevice(), 'isGpu'), 'gpubench:unavailable', '%s: needs a GPU', name);
caveat = weak_blas(version('-blas'), fileread('/proc/cpuinfo'));
if ~isempty(caveat)
    warning('gpubench:blasKernel', '%s', caveat);
end
end
