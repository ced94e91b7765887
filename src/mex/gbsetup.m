function gbsetup(varargin)
% GBSETUP  Build gpubench's functions for this MATLAB or Octave, and add them to the path.
%   GBSETUP runs make, which builds only what has changed, and says which device
%   is in use. Use SAVEPATH afterwards to keep the functions for later sessions.
%
%   GBSETUP NAME=VALUE... passes variables to make, such as CUDA=no, NVCC=PATH
%   or BUILD=FOLDER.
%
%   Example, in gpubench's folder:
%     run src/mex/gbsetup.m
%     cd src/mex, gbsetup CUDA=no    % the same, with a variable
%
%   See also gbdevice, gbArray, gbmtimes, gbfft, cuSVMTrain, gbmexcuda.
if ~iscellstr(varargin) || any(cellfun('isempty', regexp(varargin, '^[A-Z_]+=', 'once')))
    error('gpubench:invalidInput', 'gbsetup: each argument must be text of the form NAME=VALUE');
end
root = fileparts(fileparts(fileparts(mfilename('fullpath'))));
if exist('OCTAVE_VERSION', 'builtin')
    words = {'make', 'mex-octave', ['MKOCTFILE=' fullfile(OCTAVE_EXEC_HOME(), 'bin', 'mkoctfile')]};
else
    % MATLAB's own libraries come first on this path, and can break the system's compiler.
    words = {'env', '-u', 'LD_LIBRARY_PATH', 'make', 'mex-matlab', ...
             ['MATLAB_MEX=' fullfile(matlabroot(), 'bin', 'mex')]};
end
words = strrep([words, {'--no-print-directory', '-C', root}, varargin], '''', '''\''''');

fprintf('Building; the first time takes a few minutes.\n');
[status, output] = system([sprintf('''%s'' ', words{:}) '-j"$(nproc)" 2>&1']);
folder = regexp(output, '^The functions are in ([^\n]+)$', 'tokens', 'once', 'lineanchors');
if status ~= 0 || isempty(folder)
    error('gpubench:buildFailed', 'gbsetup: the build failed:\n%s', output);
end
if exist('gbmex', 'file') && ~isempty(regexp(output, '(MEX|LINK) ', 'once'))
    warning('gpubench:restart', 'gbsetup: if the old functions have been used, restart to load the new');
end
addpath(folder{1});
device = gbdevice();
fprintf('gpubench is ready, on %s. See "help gbdevice".\n', device.name);
end
