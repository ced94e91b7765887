function Y = gbfft(varargin)
% GBFFT  Discrete Fourier transform on the GPU.
%   Y = GBFFT(X) is fft(X): the transform of a vector, of each column of a
%   matrix, or along the first dimension that is not 1. X is single or double,
%   real or complex, and Y has its class. If X is a gbArray, so is Y.
%
%   Y = GBFFT(X, N) pads X with zeros, or cuts it, to N points.
%   Y = GBFFT(X, N, DIM) and GBFFT(X, [], DIM) work along dimension DIM.
%
%   See also gbifft, gbArray, gbdevice.
Y = fourier('fft', varargin{:});
end
