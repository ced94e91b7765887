function X = gbifft(varargin)
% GBIFFT  Inverse discrete Fourier transform on the GPU.
%   X = GBIFFT(Y) is ifft(Y), with the classes and dimensions of GBFFT. X is
%   real if Y is conjugate symmetric, so GBIFFT(GBFFT(X)) is real for a real X.
%
%   X = GBIFFT(Y, N) and GBIFFT(Y, N, DIM) are as for GBFFT.
%
%   See also gbfft, gbArray, gbdevice.
X = fourier('ifft', varargin{:});
end
