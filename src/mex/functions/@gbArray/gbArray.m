classdef (Sealed) gbArray
    % GBARRAY  An array that stays on the GPU.
    %   G = gbArray(A) copies a single, double or logical array to the card, and
    %   gather(G) copies it back. These work there as the built-ins do, upload an
    %   ordinary operand, and give a gbArray:
    %     + - .* ./ .\ .^  == ~= < <= > >=  & | ~ xor
    %     abs sqrt exp log sin cos tanh real imag conj single double
    %     sum mean min max any all dot norm
    %     ' .' reshape [G, H] [G; H] cat  zeros(..., 'like', G) ones(..., 'like', G)
    %     G(2:end, :) and G(2:end, :) = H, with numbers, ranges and colons
    %     *, \ and / by a square matrix, ^ of numbers, and S * G for a sparse S
    %     fft ifft fft2 ifft2 fftn ifftn
    %   size, numel, isreal, underlyingType and their like describe G. A condition
    %   such as IF norm(G) < 1 downloads its truth values, as logical(G) does.
    %   Anything else is the error gpubench:unsupported.
    %
    %   A gbArray is a value: assigning into G changes no copy of it. Its memory is
    %   freed with the last copy. Using one whose device has been reset is the
    %   error gpubench:staleHandle.
    %
    %   Example:
    %     G = gbArray(rand(3000, 'single'));
    %     C = gather(G' * (G - mean(G)));
    %
    %   See also gather, gbmtimes, gbfft, gbdevice.

    properties (Access = private, Transient)
        token = struct('gbhandle', 0);
        on_card = true;
        values = [];
        owner = [];
    end

    methods
        function G = gbArray(varargin)
            fields = contents(varargin{:});
            for name = fieldnames(fields)'
                G.(name{1}) = fields.(name{1});
            end
        end
    end
end
