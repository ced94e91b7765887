function built = gbmexcuda(source, varargin)
% GBMEXCUDA  Build a MEX file from CUDA source.
%   GBMEXCUDA FILE.cu compiles FILE.cu for this machine's card and puts the MEX
%   file in the current folder. nvcc is looked for in the variable NVCC, on the
%   PATH, under CUDA_HOME and in /usr/local/cuda.
%
%   GBMEXCUDA FILE.cu OPTION... passes -l and -L options to the linker and all
%   others to nvcc, for example -lcublas, -DSIZE=8 or -arch=sm_80. Paths in
%   options are relative to the folder of FILE.cu.
%
%   BUILT = GBMEXCUDA(...) gives the path of the MEX file.
%
%   Example, in gpubench's folder:
%     gbmexcuda src/mex/examples/timestwo.cu
%     timestwo([1 2 3])
%
%   See also gbdevice, mex.
if nargin < 1 || ~iscellstr([{source}, varargin])
    error('gpubench:argumentCount', 'gbmexcuda: give a .cu file and any options, as text');
end
[folder, name, extension] = fileparts(source);
if ~strcmp(extension, '.cu') || ~isfile(source)
    error('gpubench:invalidInput', 'gbmexcuda: %s is not an existing .cu file', source);
end
if ~isvarname(name)
    error('gpubench:invalidInput', 'gbmexcuda: "%s" cannot be the name of a function', name);
end

nvcc = find_nvcc();
work = tempname();
mkdir(work);
tidy = onCleanup(@() shell({'rm', '-rf', work}));
object = fullfile(work, [name '.o']);
linked = fullfile(work, [name '.' mexext()]);
for_linker = strncmp(varargin, '-L', 2) | ...
             (strncmp(varargin, '-l', 2) & ~strcmp(varargin, '-lineinfo'));
[includes, linker] = host_tools(linked);
toolkit = library_folder(nvcc);

shell([{nvcc, '-c', '-O3', '-Xcompiler=-fPIC'}, architecture(varargin), includes, ...
       varargin(~for_linker), {[name '.cu'], '-o', object}], folder);
shell([linker(toolkit), {object, ['-L' toolkit]}, varargin(for_linker), ...
       {'-lcudart_static', '-lstdc++', '-ldl', '-lrt', '-lpthread'}], folder);

target = fullfile(pwd(), [name '.' mexext()]);
shell({'mv', '-f', linked, target});
forget(name);
if nargout > 0
    built = target;
end
end

% In a function of its own, so that no variable of the same name is cleared instead.
function forget(varargin)
clear(varargin{1});
rehash();
end

function nvcc = find_nvcc()
candidates = {'nvcc', fullfile(getenv('CUDA_HOME'), 'bin', 'nvcc'), '/usr/local/cuda/bin/nvcc'};
if ~isempty(getenv('NVCC'))
    candidates = {getenv('NVCC')};
end
for candidate = candidates
    [status, found] = system(['found=$(command -v ' quoted(candidate{1}) ') && realpath "$found"']);
    if status == 0
        nvcc = strtrim(found);
        return
    end
end
error('gpubench:unavailable', ...
      'gbmexcuda: nvcc was not found; install the CUDA toolkit, or set NVCC to its path');
end

% nvcc names it last, after that of its stubs. A distribution's is where the linker looks anyway.
function folder = library_folder(nvcc)
[~, settings] = system([quoted(nvcc) ' --dryrun -E -x cu /dev/null 2>&1']);
folder = char(regexp(settings, 'LIBRARIES=[^\n]*"-L([^"]*)"', 'tokens', 'once'));
if isempty(folder)
    folder = fullfile(fileparts(fileparts(nvcc)), 'lib64');
end
end

% Without a card, nvcc's default serves: it includes PTX, which any later card can run.
function option = architecture(options)
option = {};
if all(cellfun('isempty', regexp(options, '^--?(arch|gencode|gpu-arch|generate-code)', 'once')))
    device = gbdevice();
    if isfield(device.facts, 'gpu_architecture')
        option = {['-arch=' device.facts.gpu_architecture]};
    end
end
end

function [includes, linker] = host_tools(output)
if exist('OCTAVE_VERSION', 'builtin')
    includes = {['-I' feval('__octave_config_info__', 'octincludedir')]};  % MATLAB cannot parse it
    mkoctfile = fullfile(OCTAVE_EXEC_HOME(), 'bin', 'mkoctfile');
    linker = @(libraries) {mkoctfile, '--mex', '-o', output, ['-Wl,-rpath,' libraries]};
else
    includes = {['-I' fullfile(matlabroot(), 'extern', 'include')], '-DMATLAB_MEX_FILE'};
    mex = fullfile(matlabroot(), 'bin', 'mex');
    linker = @(libraries) {mex, '-output', output, ['LDFLAGS=$LDFLAGS -Wl,-rpath,' libraries]};
end
end

function shell(words, folder)
line = strjoin(cellfun(@quoted, words, 'UniformOutput', false), ' ');
if nargin > 1 && ~isempty(folder)
    line = ['cd -- ' quoted(folder) ' && ' line];
end
[status, output] = system(['{ ' line '; } 2>&1']);
if status ~= 0
    error('gpubench:buildFailed', 'gbmexcuda: %s failed:\n%s', words{1}, output);
end
fprintf('%s', output);
end

function word = quoted(word)
word = ['''' strrep(word, '''', '''\''''') ''''];
end
