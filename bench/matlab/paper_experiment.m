function paper_experiment(varargin)
% PAPER_EXPERIMENT  The paper's own experiment: this host's built-ins against MEX files.
%   PAPER_EXPERIMENT loads the text files that gpubench generates, times * and fft
%   against gbmtimes and gbfft with tic and toc, and the SVM on the CPU against the
%   GPU. It checks every output, and writes a result file for "gpubench report".
%   Build the program with make, and call gbsetup, first.
%
%   PAPER_EXPERIMENT(NAME, VALUE, ...) takes
%     output      the result file; results/octave.json or results/matlab.json
%     matmul, fft, svmTrain, svmPredict     sizes; the paper's, and [] for none
%     trainSize   the rows that prediction's model is trained on; 30000
%     maxTime     seconds of sampling for each timing, with 3 samples or more; 2
%     program     the gpubench program; build/gpubench
%
%   See also product_chain, gbsetup.
options = read_options(varargin);
device = gbdevice();
run = describe_run(device, options);
save_run(run, options.output);  % a path that cannot be written fails before the work

for n = options.matmul(:)'
    run = record(run, time_matmul(n, device, options), options);
end
for n = options.fft(:)'
    run = record(run, time_fft(n, device, options), options);
end
for found = time_svm(device, options)
    run = record(run, found{1}, options);
end
run.complete = true;
save_run(run, options.output);
fprintf('Wrote %s\n', options.output);
if any(cellfun(@has_wrong_output, run.cases))
    error('gpubench:wrong', 'paper_experiment: an output failed its check');
end
end

function run = record(run, found, options)
run.cases{end + 1} = with_speedups(found);
show(found);
save_run(run, options.output);
end

function yes = has_wrong_output(found)
yes = any(structfun(@(timing) strcmp(timing.status, 'wrong'), found.timings));
end

function options = read_options(pairs)
root = fileparts(fileparts(fileparts(mfilename('fullpath'))));
sizes = @(n) isnumeric(n) && all(n(:) >= 1 & n(:) == fix(n(:))) && numel(unique(n)) == numel(n);
parser = inputParser();
parser.FunctionName = 'paper_experiment';
parser.addParameter('output', fullfile(root, 'results', [lower(host_name()) '.json']), @ischar);
parser.addParameter('matmul', [500 800 1000 3000 5000], sizes);
parser.addParameter('fft', 1024 * [8 32 128 512 1024], sizes);
parser.addParameter('svmTrain', [3000 5000 8000 10000 30000], sizes);
parser.addParameter('svmPredict', [2000 4000 6000 8000 10000], sizes);
parser.addParameter('trainSize', 30000, @(n) isscalar(n) && sizes(n));
parser.addParameter('maxTime', 2, @(t) isnumeric(t) && isscalar(t) && t > 0 && isfinite(t));
parser.addParameter('program', fullfile(root, 'build', 'gpubench'), @ischar);
parser.parse(pairs{:});
options = parser.Results;
end

function name = host_name()
names = {'MATLAB', 'Octave'};
name = names{1 + (exist('OCTAVE_VERSION', 'builtin') > 0)};
end

function run = describe_run(device, options)
machine = device.facts;
machine.name = [host_name() ' ' version()];
processor = fileread('/proc/cpuinfo');
machine.cpu = regexp(processor, '(?<=model name\t: )[^\n]*', 'match', 'once');
machine.gpu = NaN;  % null
if device.isGpu
    machine.gpu = device.name;
end
machine.cpu_flags = strjoin(unique(regexp(processor, '\<avx(2|512f)?\>', 'match')), ' ');
[~, cores] = system('nproc');
machine.usable_cores = str2double(cores);
machine.host_blas = version('-blas');
machine.host_fftw = version('-fftw');
machine.command = sprintf('paper_experiment(''maxTime'', %g)', options.maxTime);
warnings = {};
message = weak_blas(machine.host_blas, machine.cpu_flags);
if ~isempty(message)
    warning('gpubench:blasKernel', '%s', message);
    warnings = {struct('code', 'blas-kernel', 'message', message)};
end
run = struct('schema', 1, 'complete', false, 'machine', machine, 'warnings', {warnings}, ...
             'cases', {{}});
end

function found = time_matmul(n, device, options)
files = input_files('matmul', n, options);
A = gbload(files{1}, 'single');
B = gbload(files{2}, 'single');
probe = cos((1:n)');
expected = double(A) * (double(B) * probe);
check = @(C) verdict(relative_error(double(C) * probe, expected), 5e-5);
found = new_case('matmul', n);
found.timings.cpu = measure(@() A * B, check, options.maxTime);
found = time_gpu(found, @gbmtimes, {A, B}, check, device, options);
end

function found = time_fft(n, device, options)
files = input_files('fft', n, options);
parts = gbload(files{1}, 'single');
x = complex(parts(:, 1), parts(:, 2));
expected = fft(double(x));
check = @(y) verdict(relative_error(double(y), expected), 1e-5);
found = new_case('fft', n);
found.timings.cpu = best_builtin_fft(x, check, options.maxTime);
found = time_gpu(found, @gbfft, {x}, check, device, options);
end

% Octave gives every transform all its threads, which slows the small ones.
function best = best_builtin_fft(x, check, seconds)
best = measure(@() fft(x), check, seconds);
if strcmp(host_name(), 'Octave') && strcmp(best.status, 'ok')
    best.threads = fftw('threads');
    own = best.threads;
    restore = onCleanup(@() fftw('threads', own));
    for threads = find(ismember(1:own - 1, [1 4]))
        fftw('threads', threads);
        trial = measure(@() fft(x), check, seconds);
        if strcmp(trial.status, 'ok') && trial.seconds < best.seconds
            best = setfield(trial, 'threads', threads);
        end
    end
end
end

function found = time_gpu(found, operation, operands, check, device, options)
[found.timings.gpu, found.timings.gpu_resident] = deal(unavailable(device));
if device.isGpu
    found.timings.gpu = measure(@() operation(operands{:}), check, options.maxTime);
    resident = cellfun(@gbArray, operands, 'UniformOutput', false);
    found.timings.gpu_resident = measure(@() operation(resident{:}), @(G) check(gather(G)), ...
                                         options.maxTime);
end
end

% As in the harness: independent uncertainties add in quadrature on a log scale.
function found = with_speedups(found)
cpu = found.timings.cpu;
for name = setdiff(fieldnames(found.timings)', {'cpu'})
    gpu = found.timings.(name{1});
    if strcmp(cpu.status, 'ok') && strcmp(gpu.status, 'ok')
        ratio = cpu.seconds / gpu.seconds;
        down = hypot(log(cpu.seconds / cpu.low), log(gpu.high / gpu.seconds));
        up = hypot(log(cpu.high / cpu.seconds), log(gpu.seconds / gpu.low));
        found.timings.(name{1}).speedup = struct('value', ratio, 'low', ratio / exp(down), ...
                                                 'high', ratio * exp(up));
    end
end
end

function show(found)
fprintf('%-24s', found.id);
for name = fieldnames(found.timings)'
    timing = found.timings.(name{1});
    shown = timing.status;
    if strcmp(shown, 'ok')
        shown = sprintf('%.3g ms', 1e3 * timing.seconds);
    end
    fprintf('  %s %-11s', strrep(name{1}, '_', '-'), shown);
end
fprintf('\n');
end

% Through a file beside it, so that an interruption leaves the last whole one.
function save_run(run, path)
text = strrep(jsonencode(run), '"gpu_resident":', '"gpu-resident":');  % not a valid field name
partial = [path '.partial'];
[file, cause] = fopen(partial, 'w');
if file < 0
    error('gpubench:invalidInput', 'paper_experiment: cannot write %s: %s', path, cause);
end
fprintf(file, '%s\n', text);
if fclose(file) ~= 0 || ~strcmp(strtrim(fileread(partial)), text)
    error('gpubench:failed', 'paper_experiment: writing %s failed', partial);
end
shell('mv', '-f', '-T', '--', partial, path);
end
