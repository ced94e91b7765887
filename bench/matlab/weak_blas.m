function message = weak_blas(blas, cpu_flags)
% WEAK_BLAS  Say why a BLAS would flatter the GPU, or give ''.
%   WEAK_BLAS(version('-blas'), FLAGS) takes the CPU's flags as in /proc/cpuinfo.
%   OpenBLAS falls back to an older kernel on a CPU that is newer than it is.
has = @(text, pattern) ~isempty(regexpi(text, pattern, 'once'));
avx512 = 'SkylakeX|Cooperlake|SapphireRapids';
remedy = '';
if has(blas, 'reference')
    remedy = 'install OpenBLAS';
elseif has(blas, 'OpenBLAS') && has(cpu_flags, 'avx512f') && ~has(blas, avx512)
    remedy = 'start the host with OPENBLAS_CORETYPE=SkylakeX';
elseif has(blas, 'OpenBLAS') && has(cpu_flags, 'avx2') && ~has(blas, ['Haswell|Zen|' avx512])
    remedy = 'start the host with OPENBLAS_CORETYPE=Haswell';
end
message = '';
if ~isempty(remedy)
    message = sprintf(['the host''s BLAS, %s, is not tuned for this CPU, so the speedups of ' ...
                       'matmul are too high. Remedy: %s'], blas, remedy);
end
end
