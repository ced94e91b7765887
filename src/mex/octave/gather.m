function varargout = gather(varargin)
% GATHER  The values of a gbArray, as an ordinary array.
%   A = GATHER(G) copies G from the card. Anything else comes back as it is, so
%   that one script takes both kinds. [A, B] = GATHER(G, H) gathers several.
%
%   See also gbArray.
varargout = varargin;
end
