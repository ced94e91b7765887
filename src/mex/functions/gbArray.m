classdef (Sealed) gbArray < handle
    % GBARRAY  An array that stays on the GPU.
    %   G = gbArray(A) copies a full single or double array, real or complex, to
    %   the card, and gather(G) copies it back. These work there, with no
    %   transfers, and give a gbArray:
    %     G * H, G + H, G - H, -G     an ordinary operand is uploaded first
    %     s * G, s .* G, G / s        for a number s
    %     fft(G), ifft(G)
    %   size, numel, ndims, length, isempty, isreal and underlyingType describe G.
    %
    %   A gbArray never changes, and is freed with its last reference. Using one
    %   whose device has been reset is the error gpubench:staleHandle.
    %
    %   Example:
    %     G = gbArray(rand(3000, 'single'));
    %     C = gather(G * G + 2 * G);
    %
    %   See also gbmtimes, gbfft, gbdevice.

    % Readable, since Octave denies private access to objects older than CLEAR FUNCTIONS.
    properties (Hidden, SetAccess = private, Transient)
        token = struct('gbhandle', 0);
    end

    methods
        function G = gbArray(varargin)
            if nargin == 1 && isa(varargin{1}, 'gbArray')
                G.token = gbmex('mtimes', varargin{1}.token, 1);
            elseif nargin == 2 && isequal(varargin{1}, 'adopt')
                G.token = varargin{2};
            else
                G.token = gbmex('upload', varargin{:});
            end
        end

        function delete(G)
            if exist('gbmex', 'file')  % the folder may have left the path
                gbmex('free', G.token);
            end
        end

        function A = gather(G)
            A = gbmex('gather', G.token);
        end

        function C = mtimes(A, B)
            C = gbArray.apply('mtimes', A, B);
        end

        function C = plus(A, B)
            C = gbArray.apply('plus', A, B);
        end

        function C = uminus(A)
            C = gbArray.apply('mtimes', A, -1);
        end

        function C = minus(A, B)
            C = gbArray.apply('plus', A, -B);
        end

        function C = times(A, B)
            if prod(size(A)) ~= 1 && prod(size(B)) ~= 1
                error('gpubench:unsupported', 'gbArray: one operand of .* must be a number');
            end
            C = gbArray.apply('mtimes', A, B);
        end

        function C = mrdivide(A, s)
            if isa(s, 'gbArray') || ~(isfloat(s) && isscalar(s))
                error('gpubench:unsupported', 'gbArray: the divisor must be an ordinary number');
            end
            C = gbArray.apply('mtimes', A, 1 / double(s));
        end

        function C = rdivide(A, s)
            C = mrdivide(A, s);
        end

        function Y = fft(varargin)
            Y = gbfft(varargin{:});
        end

        function X = ifft(varargin)
            X = gbifft(varargin{:});
        end

        function varargout = size(G, dims)
            sizes = gbmex('inspect', G.token);
            if nargin > 1
                if ~(isnumeric(dims) && all(dims(:) >= 1 & dims(:) == fix(dims(:))))
                    error('gpubench:invalidInput', 'size: DIM must be a whole number from 1');
                end
                sizes(end + 1) = 1;
                sizes = sizes(min(dims, end));
            end
            if nargout <= 1
                varargout = {sizes};
            else
                sizes(end + 1:nargout) = 1;
                varargout = num2cell([sizes(1:nargout - 1), prod(sizes(nargout:end))]);
            end
        end

        function count = numel(G, varargin)
            count = prod(size(G));
        end

        function count = ndims(G)
            count = numel(size(G));
        end

        function longest = length(G)
            longest = max(size(G)) * ~isempty(G);
        end

        function yes = isempty(G)
            yes = any(size(G) == 0);
        end

        function yes = isreal(G)
            [~, ~, yes] = gbmex('inspect', G.token);
        end

        function name = underlyingType(G)
            [~, name] = gbmex('inspect', G.token);
        end

        % Without this, G(1) would be all of G.
        function varargout = subsref(G, index)
            if ~strcmp(index(1).type, '.')
                error('gpubench:unsupported', 'gbArray: gather the array to index it');
            end
            [varargout{1:nargout}] = builtin('subsref', G, index);
        end

        function disp(G)
            [sizes, name, real] = gbmex('inspect', G.token);
            shape = sprintf('x%d', sizes);
            fprintf('  %s %s%s gbArray\n', shape(2:end), repmat('complex ', 1, ~real), name);
        end
    end

    methods (Static, Hidden)
        function [result, varargout] = apply(command, varargin)
            for i = 1:numel(varargin)
                operand = varargin{i};
                if isa(operand, 'gbArray')
                    varargin{i} = operand.token;
                end
            end
            [handle, varargout{1:nargout - 1}] = gbmex(command, varargin{:});
            result = gbArray('adopt', handle);
        end
    end
end
